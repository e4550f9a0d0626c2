/* What is read of 64-bit ELF files, under the names that the format's specification uses. macOS has
 * no <elf.h>, and a core from Linux can be read there too. */
#ifndef HEAP_MEMORY_ELF_FORMAT_H
#define HEAP_MEMORY_ELF_FORMAT_H

#include <stdint.h>

/* ---- The file's header ---- */

#define ELFMAG "\177ELF"
#define SELFMAG 4

/* Places in e_ident, and its size. */
#define EI_CLASS 4
#define EI_DATA 5
#define EI_NIDENT 16

#define ELFCLASS64 2
#define ELFDATA2MSB 2
#define ET_CORE 4
#define EM_X86_64 62
#define EM_AARCH64 183
#define PN_XNUM 0xffff

typedef struct {
    uint8_t e_ident[EI_NIDENT];
    uint16_t e_type, e_machine;
    uint32_t e_version;
    uint64_t e_entry, e_phoff, e_shoff;
    uint32_t e_flags;
    uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} Elf64_Ehdr;

/* ---- Segments ---- */

#define PT_LOAD 1
#define PT_NOTE 4
#define PT_TLS 7

#define PF_X 1
#define PF_W 2
#define PF_R 4

typedef struct {
    uint32_t p_type, p_flags;
    uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} Elf64_Phdr;

/* ---- Sections and symbols ---- */

#define SHT_SYMTAB 2
#define SHT_DYNSYM 11
#define SHN_UNDEF 0

typedef struct {
    uint32_t sh_name, sh_type;
    uint64_t sh_flags, sh_addr, sh_offset, sh_size;
    uint32_t sh_link, sh_info;
    uint64_t sh_addralign, sh_entsize;
} Elf64_Shdr;

#define ELF64_ST_BIND(info) ((info) >> 4)
#define ELF64_ST_TYPE(info) ((info) % 16)
#define STB_LOCAL 0
#define STT_FUNC 2
#define STT_TLS 6

typedef struct {
    uint32_t st_name;
    uint8_t st_info, st_other;
    uint16_t st_shndx;
    uint64_t st_value, st_size;
} Elf64_Sym;

/* ---- The notes of a core ---- */

#define NT_PRSTATUS 1
#define NT_AUXV 6
#define NT_FILE 0x46494c45
#define AT_PHDR 3 /* an entry of NT_AUXV */

typedef struct {
    uint32_t n_namesz, n_descsz, n_type;
} Elf64_Nhdr;

#endif
