// A server's memory, with and without faults. The first argument chooses.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {

std::mt19937 random_bits(7);
std::map<int, std::string> sessions;
std::vector<std::unique_ptr<std::string>> cache(3000);
std::deque<std::vector<char>> batch;
std::vector<long> times;
char *volatile journal;
void *volatile sink;

__attribute__((noinline)) void login(int id) { sessions[id] = std::string(2000, 's'); }
__attribute__((noinline)) void look_up()
{
    auto entry = std::make_unique<std::string>(random_bits() % 20000, 'c');
    cache[random_bits() % cache.size()] = std::move(entry);
}
__attribute__((noinline)) void enqueue() { batch.emplace_back(8000); }
__attribute__((noinline)) void note_times() { times.insert(times.end(), 150, 1); }
__attribute__((noinline)) void append(size_t size) { journal = (char *)realloc(journal, size); }
__attribute__((noinline)) void scratch(bool lose)
{
    sink = memset(malloc(60000), 1, 60000);
    if (!lose)
        free(sink);
}
__attribute__((noinline)) void parse(int id)
{
    if (std::string(5000, 'p').size() + id % 100 == 5000)
        throw std::runtime_error("bad request");
}

} // namespace shop

int main(int, char **argv)
{
    const std::string fault = argv[1];
    for (int id = 0; id < 30000; id++) {
        try {
            shop::parse(id);
        } catch (const std::runtime_error &) {
        }
        shop::look_up();
        shop::login(id);
        if (fault != "sessions")
            shop::sessions.erase(id - 500);
        shop::enqueue();
        if (shop::batch.size() == 2500)
            shop::batch.clear();
        shop::scratch(fault == "rarely" && id % 50 == 0);
        if (fault == "doubling")
            shop::note_times();
        if (fault == "realloc")
            shop::append(1500 * (size_t)(id + 1));
        if (fault == "vector" && (id & (id - 1)) == 0)
            shop::append(3000 * (size_t)(id + 1));
        if (fault == "mmap")
            shop::sink = mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (id % 300 == 0)
            usleep(1000);
    }
}
