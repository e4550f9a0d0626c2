;;; profview.el --- Browse memory and CPU profiles  -*- lexical-binding: t; -*-

;; Version: 1.0
;; Package-Requires: ((emacs "27.1"))
;; Keywords: tools
;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; `M-x profview' shows a profile's ranked table, `M-x profview-leaks' its
;; leak suspects, and `M-x profview-holders' what keeps its memory alive.
;; They run the profview program in the background,
;; and draw the JSON that it prints.

;;; Code:

(require 'button)
(require 'cl-lib)
(require 'json)
(require 'let-alist)
(require 'seq)
(require 'subr-x)

(defun profview--strings-p (value)
  "Return non-nil if VALUE is a list of strings."
  (and (listp value) (seq-every-p #'stringp value)))

(defgroup profview nil
  "Browse memory and CPU profiles."
  :group 'tools)

(defcustom profview-program "profview"
  "The profview program."
  :type 'string)

(defcustom profview-row-limit 200
  "The most rows in a table, or 0 for all."
  :type 'integer)

(defcustom profview-source-directories nil
  "Your project, or other places to look for source files.
They come before the dune project that the program finds, the profile's
directory, and the one that was current when the profile was opened."
  :type '(repeat directory))

(defcustom profview-mine nil
  "Patterns for frames that are your own code after all, as with --mine."
  :type '(repeat string)
  :safe #'profview--strings-p)

(defcustom profview-library nil
  "Patterns for frames that are a library's, as with --library."
  :type '(repeat string)
  :safe #'profview--strings-p)

(defface profview-current '((t :inherit bold :inverse-video t))
  "Face of the choice that is in force.")

(defconst profview--groupings '("site" "line" "function" "symbol" "file" "module"))

(defvar-local profview--profile nil "The profile's file.")
(defvar-local profview--executable nil "The profiled executable, or nil.")
(defvar-local profview--process nil "The request that is under way, or nil.")
(defvar-local profview--messages "" "What the program last wrote to standard error.")
(defvar-local profview--info nil "The document of `profview info'.")
(defvar-local profview--code nil "The `user_code' object of the latest document that has one.")
(defvar-local profview--whole-stacks nil "Whether the suspects' stacks are unfolded.")
(defvar-local profview--all-holders nil "Whether small holders are shown.")
(defvar-local profview--metric nil "The name of the metric.")
(defvar-local profview--snapshot nil "The moment, as an index; nil if there are none.")
(defvar-local profview--instant nil
  "A moment that need not be a snapshot: (TICK . TIME), or `largest' until known.")
(defvar-local profview--search nil "The text that rows must have, or nil.")
(defvar-local profview--all-rows nil "Whether `profview-row-limit' is lifted.")
(defvar-local profview--inverted nil "Whether stacks start from the outermost frame.")
(defvar-local profview--user-code nil "Whether the runtime and libraries are hidden.")
(defvar-local profview--grouping "site" "One of `profview--groupings'.")
(defvar-local profview--sort "self" "The column that rows are sorted by.")
(defvar-local profview--path nil
  "The rows drilled into, the latest first.
The earliest has the entry `anywhere' if its total was split, and not its self.")

;;;; Running the program

(defun profview--parse (text)
  "Parse TEXT as JSON, with lists for arrays and nil for null and false."
  (let ((json-object-type 'alist) (json-array-type 'list) (json-key-type 'symbol)
        (json-null nil) (json-false nil))
    (json-read-from-string text)))

(defun profview--cancel ()
  "End this buffer's request, if it has one, and ignore its result."
  (when-let* ((process profview--process))
    (setq profview--process nil)
    (delete-process process)))

(defun profview--drain (process)
  "Return all that PROCESS, which has ended, wrote to its buffer; kill that."
  (while (accept-process-output process 0))
  (let ((buffer (process-buffer process)))
    (delete-process process)
    (prog1 (with-current-buffer buffer (buffer-string))
      (kill-buffer buffer))))

(defun profview--fail (text)
  "Show TEXT in place of the buffer's result."
  (let ((inhibit-read-only t))
    (erase-buffer)
    (insert (propertize text 'face 'error) "\n")
    (goto-char (point-min)))
  (message "%s" text))

(defun profview--finish (process output messages callback)
  "Pass the document in OUTPUT to CALLBACK, or show why PROCESS failed.
MESSAGES is what it wrote to standard error."
  (setq profview--process nil
        profview--messages messages
        mode-line-process nil)
  (let ((document (and (eq (process-exit-status process) 0)
                       (ignore-errors (profview--parse output)))))
    (setq profview--code (or (alist-get 'user_code document) profview--code))
    (cond (document (funcall callback document))
          ((not (string-empty-p messages)) (profview--fail messages))
          (t (profview--fail (format "%s gave no result (status %d)"
                                     profview-program (process-exit-status process)))))))

(defun profview--source-options ()
  "Return the options that name the source directories."
  (mapcar (lambda (directory) (concat "--source-dir=" (expand-file-name directory)))
          profview-source-directories))

(defun profview--code-options ()
  "Return the options that say which code is the user's."
  `(,@(profview--source-options)
    ,@(mapcar (lambda (pattern) (concat "--library=" pattern)) profview-library)
    ,@(mapcar (lambda (pattern) (concat "--mine=" pattern)) profview-mine)))

(defun profview--request (command options callback)
  "Run profview's COMMAND with OPTIONS, and call CALLBACK with its document.
CALLBACK runs later, in this buffer, unless a newer request has replaced
this one."
  (profview--cancel)
  (unless (executable-find profview-program)
    (user-error "Cannot find %s: install it, or set `profview-program'" profview-program))
  (let* ((buffer (current-buffer))
         (errors (make-pipe-process :name "profview errors" :noquery t :sentinel #'ignore
                                    :buffer (generate-new-buffer " *profview errors*")
                                    :coding 'utf-8-unix))
         (sentinel
          (lambda (process _event)
            (when (and (not (process-live-p process)) (not (process-get process 'ended)))
              (process-put process 'ended t)
              (let ((output (profview--drain process))
                    (messages (string-trim (profview--drain errors))))
                (when (buffer-live-p buffer)
                  (with-current-buffer buffer
                    (when (eq process profview--process)
                      (profview--finish process output messages callback)))))))))
    (setq mode-line-process ":loading"
          profview--process
          (make-process
           :name "profview" :buffer (generate-new-buffer " *profview output*")
           :command `(,profview-program ,command "--json" ,@(delq nil options)
                      ,@(and profview--executable (list "-e" profview--executable))
                      ,profview--profile)
           :connection-type 'pipe :coding 'utf-8-unix :noquery t
           :stderr errors :sentinel sentinel))))

;;;; Text

(defun profview--printable (text)
  "Return TEXT, which came from a profile, with its control characters escaped."
  (replace-regexp-in-string
   "[\0-\x1f\x7f\u0080-\u009f\u202a-\u202e\u2066-\u2069]"
   (lambda (match) (format "\\x%02x" (string-to-char match)))
   text t t))

(defun profview--scaled (value units)
  "Write VALUE to three figures, in the best of UNITS, which go up by 1000."
  (let ((size (abs value)))
    (if (< size 1000)
        (format "%d %s" value (car units))
      (while (and (>= size 999.5) (cdr units))
        (setq size (/ size 1000.0) units (cdr units)))
      (format (cond ((< size 9.995) "%s%.2f %s") ((< size 99.95) "%s%.1f %s") (t "%s%.0f %s"))
              (if (< value 0) "-" "") size (car units)))))

(defun profview--amount (value unit)
  "Write VALUE, which is in UNIT, as the program does."
  (pcase unit
    ("bytes" (profview--scaled value '("B" "kB" "MB" "GB" "TB" "PB")))
    ("byte-seconds" (concat (profview--amount value "bytes") "*s"))
    ("microseconds" (profview--scaled value '("us" "ms" "s")))
    (_ (let ((text (format "%d" value)))
         (while (string-match "\\`\\(-?[0-9]+\\)\\([0-9]\\{3\\}\\)" text)
           (setq text (replace-match "\\1,\\2" t nil text)))
         text))))

(defun profview--time (time)
  "Write TIME in the profile's unit."
  (let-alist profview--info
    (if (string-suffix-p "seconds" .time_unit)
        (format "%.4g s" time)
      (format "%s %s" (profview--amount (round time) nil) .time_unit))))

(defun profview--place (item)
  "Return \"FILE:LINE\" for ITEM, as far as it is known, or nil."
  (let-alist (or (alist-get 'call item) item)
    (cond ((and .file .line) (format "%s:%d" .file .line))
          (.file))))

(defun profview--insert-name (name item)
  "Insert NAME, then the function and place of ITEM, if NAME lacks them."
  (insert (profview--printable name))
  (dolist (detail (list (alist-get 'function item) (profview--place item)))
    (when (and detail (not (let ((case-fold-search nil))
                             (string-match-p (regexp-quote detail) name))))
      (insert "  " (propertize (profview--printable detail) 'face 'shadow)))))

(defun profview--insert-button (label current action)
  "Insert LABEL as a button for ACTION, highlighted if CURRENT."
  (insert-text-button label 'face (if current 'profview-current 'button)
                      'follow-link t 'action (lambda (_button) (funcall action)))
  (insert " "))

(defun profview--insert-messages ()
  "Insert the program's warnings, if there were any."
  (unless (string-empty-p profview--messages)
    (insert (propertize profview--messages 'face 'warning) "\n")))

(defun profview--insert-paragraph (text &optional face)
  "Insert TEXT, filled, in FACE."
  (let ((start (point)))
    (insert (propertize (profview--printable text) 'face face) "\n")
    (fill-region start (point))))

(defun profview--note (name)
  "Return what the program notes about the profile under NAME, or nil."
  (alist-get name (alist-get 'notes profview--info)))

;;;; Source files

(defun profview--directories-for (file)
  "Return the directories in which to look for FILE.
A library's file is not looked for in the user's project, which may have
one of the same name."
  (let-alist profview--code
    (let ((given `(,@profview-source-directories ,@.source_dirs)))
      (if (member file .library_files)
          (seq-remove (lambda (directory)
                        (seq-some (lambda (root) (file-in-directory-p directory root)) .roots))
                      given)
        `(,@given ,@.roots ,(file-name-directory profview--profile) ,default-directory)))))

(defun profview--find-source (file)
  "Return the path of FILE, which the profile names, or nil.
Its leading directories are dropped one by one.  A profile comes from
someone else, so the result is always inside a source directory."
  (cl-loop
   with directories = (profview--directories-for file)
   for parts on (split-string file "/" t)
   thereis (cl-loop
            for directory in directories
            for path = (expand-file-name (string-join (cons "." parts) "/") directory)
            when (and (not (member ".." parts))
                      (file-regular-p path)
                      (file-in-directory-p path directory))
            return path)))

(defun profview--item ()
  "Return the row, suspect or frame on this line."
  (or (get-text-property (line-beginning-position) 'profview-item)
      (user-error "There is no row on this line")))

(defun profview-visit ()
  "Visit the source line of the row at point; for a caller, that of the call."
  (interactive)
  (let-alist (or (alist-get 'call (profview--item)) (profview--item))
    (unless .file
      (user-error "%s" (or (profview--note 'positions) "This row has no source file")))
    (find-file-other-window
     (or (profview--find-source .file)
         (user-error "Cannot find %s: add its directory to `profview-source-directories'"
                     (profview--printable .file))))
    (widen)
    (goto-char (point-min))
    (forward-line (1- (or .line 1)))
    (back-to-indentation)))

;;;; Buffers

(defun profview--read-arguments ()
  "Ask for a profile, and with a prefix argument for its executable too."
  (list (read-file-name "Profile: " nil nil t)
        (and current-prefix-arg (read-file-name "Executable: " nil nil t))))

(defun profview--open (title mode profile executable)
  "Show a buffer named after TITLE, in MODE, for PROFILE and EXECUTABLE."
  (let ((directory default-directory)
        (sources profview-source-directories)
        (mine profview-mine)
        (library profview-library))
    (pop-to-buffer-same-window (format "*%s: %s*" title (file-name-nondirectory profile)))
    (profview--cancel)
    (funcall mode)
    ;; They may be local to the buffer that was current, as from .dir-locals.el.
    (setq-local profview-source-directories sources
                profview-mine mine
                profview-library library)
    (setq default-directory directory
          truncate-lines t
          profview--profile (expand-file-name profile)
          profview--executable (and executable (expand-file-name executable)))
    (add-hook 'kill-buffer-hook #'profview--cancel nil t)
    (let ((inhibit-read-only t))
      (erase-buffer)
      (insert "Reading " profview--profile "...\n"))
    (revert-buffer)
    (current-buffer)))

(defun profview--go-to (position)
  "Move point to POSITION, in every window on this buffer."
  (goto-char position)
  (dolist (window (get-buffer-window-list nil nil t))
    (set-window-point window position)))

;;;; The table

(defun profview--metrics ()
  "Return the names of the profile's metrics."
  (mapcar (lambda (metric) (alist-get 'name metric)) (alist-get 'metrics profview--info)))

(defun profview--kind ()
  "Return the kind of the metric, such as \"level\"."
  (alist-get 'kind (nth (seq-position (profview--metrics) profview--metric)
                        (alist-get 'metrics profview--info))))

(defun profview--whole-run-p ()
  "Return non-nil if the metric has no moments."
  (string-prefix-p "whole" (profview--kind)))

(defun profview--times ()
  "Return the times of the snapshots, or nil if the metric has no moments."
  (and (not (profview--whole-run-p)) (alist-get 'times profview--info)))

(defun profview--flat-p ()
  "Return non-nil if the table has a row for every group."
  (not (or profview--inverted profview--path)))

(defun profview--by-total-p ()
  "Return non-nil if a row stands for its total, and not for its self."
  (or profview--inverted (and (profview--flat-p) (equal profview--sort "total"))))

(defun profview--peak ()
  "Return the index of the snapshot at the peak, or else of the last."
  (let-alist profview--info
    (or (and .peak (cl-position (apply #'max 0 (cdar .totals)) (cdar .totals)))
        (and .times (1- (length .times))))))

(defun profview--insert-choices (title choices current action)
  "Insert a line of CHOICES after TITLE.  A click passes one to ACTION.
CURRENT is the one in force."
  (insert (format "%-10s" title))
  (dolist (choice choices)
    (profview--insert-button choice (equal choice current) (lambda () (funcall action choice))))
  (insert "\n"))

(defun profview--insert-moment ()
  "Insert the line that gives the moment."
  (insert "Moment:   ")
  (if-let* ((times (profview--times)))
      (progn
        (profview--insert-button "<" nil #'profview-earlier)
        (profview--insert-button ">" nil #'profview-later)
        (profview--insert-button "peak" nil #'profview-peak)
        (let* ((snapshot (nth profview--snapshot times))
               (time (or (cdr-safe profview--instant) snapshot)))
          (insert (format " %s, %s%d of %d\n" (profview--time time) (if (> time snapshot) "after " "")
                          (1+ profview--snapshot) (length times)))))
    (insert (if (profview--whole-run-p) "the whole run\n" "none: there are no snapshots\n"))))

(defun profview--insert-stack ()
  "Insert the line that gives the stack so far, as links back."
  (insert "Stack:    ")
  (profview--insert-button "all" (null profview--path)
                           (lambda () (profview--set-path nil)))
  (dolist (path (nreverse (cl-maplist #'identity profview--path)))
    (insert (if profview--inverted "> " "< "))
    (profview--insert-button (profview--printable (alist-get 'name (car path)))
                             (eq path profview--path)
                             (lambda () (profview--set-path path)))
    (when (alist-get 'anywhere (car path))
      (insert "and its callees ")))
  (insert "\n"))

(defun profview--insert-total (top)
  "Insert the line that gives the total of TOP."
  (insert "Total:    ")
  (if (not (or (profview--times) (profview--whole-run-p)))
      (insert "unknown")
    (insert (profview--amount (alist-get 'total top) (alist-get 'unit top)))
    (when-let* ((rate (alist-get 'sample_rate profview--info)))
      (insert (format " (an estimate, at a sample rate of %g; ~ marks few samples)" rate))))
  (insert "\n"))

(defun profview--insert-header (top)
  "Insert the settings, and the total of TOP."
  (insert "Profile:  " (abbreviate-file-name profview--profile) "\n")
  (profview--insert-choices "Metric:" (profview--metrics) profview--metric #'profview-set-metric)
  (profview--insert-choices "Group by:" profview--groupings profview--grouping #'profview-group-by)
  (insert "Switches: ")
  (profview--insert-button (format "[%s] inverted" (if profview--inverted "x" " "))
                           nil #'profview-invert)
  (profview--insert-button (format "[%s] my code only" (if profview--user-code "x" " "))
                           nil #'profview-user-code)
  (when profview--user-code
    (insert (substitute-command-keys "(\\[profview-user-code] shows everything)")))
  (insert "\n")
  (profview--insert-moment)
  (profview--insert-stack)
  (profview--insert-total top)
  (when profview--search
    (insert (format "Search:   %s; matching rows: %d\n" profview--search (alist-get 'available top))))
  (profview--insert-messages)
  (when (and (profview--note 'callers) (not (profview--flat-p)))
    (profview--insert-paragraph (profview--note 'callers) 'warning))
  (insert "\n")
  (dolist (column '((11 . "self") (18 . "total") (10 . "name")))
    (insert (make-string (car column) ?\s))
    (profview--insert-button (capitalize (cdr column)) (equal (cdr column) profview--sort)
                             (lambda () (profview-sort (cdr column)))))
  (insert "\n"))

(defun profview--insert-row (row top)
  "Insert ROW, which belongs to TOP.  Its share follows the value that it is of."
  (let* ((start (point))
         (unit (alist-get 'unit top))
         (whole (alist-get 'total top))
         (mark (if (alist-get 'few_samples row) "~" ""))
         (by-total (profview--by-total-p))
         (part (alist-get (if by-total 'total 'self) row))
         (share (if (zerop whole) "" (format "%.1f%%" (/ (* 100.0 part) whole)))))
    (let-alist row
      (insert (format "%15s %7s %15s %7s   "
                      (concat mark (profview--amount .self unit)) (if by-total "" share)
                      (profview--amount .total unit) (if by-total share "")))
      (profview--insert-name .name row))
    (insert "\n")
    (put-text-property start (point) 'profview-item row)))

(defun profview--insert-rest (top)
  "Insert a line for the rows that TOP leaves out, or say why it has none."
  (let-alist top
    (cond ((> .available (length .rows))
           (insert (format "%d more rows have %s%s. " (- .available (length .rows))
                           (profview--amount .rest.value .unit)
                           (if (profview--flat-p) " of their own" "")))
           (profview--insert-button "Show all" nil #'profview-all-rows)
           (insert "\n"))
          (.rows)
          ((and profview--search (not (zerop .total)))
           (insert (format "No row%s matches at this moment.\n"
                           (if profview--user-code " of your code" ""))))
          (t (profview--insert-paragraph (or .why_empty "Nothing to show here."))))))

(defun profview--draw (top key)
  "Show the document TOP, with point on the row that has KEY, or on the first."
  (let ((inhibit-read-only t) selected absent-key)
    (erase-buffer)
    (profview--insert-header top)
    (setq selected (point)
          absent-key key)
    (dolist (row (alist-get 'rows top))
      (when (equal (alist-get 'key row) key)
        (setq selected (point)
              absent-key nil))
      (profview--insert-row row top))
    (profview--insert-rest top)
    (put-text-property selected (1+ selected) 'profview-absent-key absent-key)
    (profview--go-to selected)))

(defun profview--key-at-point ()
  "Return the key of the row at point, or nil.
While the selected row has nothing, the first line stands in for it."
  (or (get-text-property (line-beginning-position) 'profview-absent-key)
      (alist-get 'key (get-text-property (line-beginning-position) 'profview-item))))

(defun profview--moment-option ()
  "Return the option that names the moment, or nil."
  (cond ((not (profview--times)) nil)
        ((eq profview--instant 'largest) "--at=largest")
        (profview--instant (format "--at=@%d" (car profview--instant)))
        (t (format "--snapshot=%d" profview--snapshot))))

(defun profview--receive (top key)
  "Take the document TOP, and select the row that has KEY."
  (let-alist top
    (when (eq profview--instant 'largest)
      (setq profview--instant (cons .tick .time)
            profview--snapshot
            (or (cl-position .time (profview--times) :test #'>= :from-end t) 0)))
    (if (or .rows (not profview--search) (profview--flat-p))
        (profview--draw top key)
      (message "No row matches at this level, so these are from all the stacks")
      (setq profview--inverted nil profview--path nil profview--sort "total")
      (profview--update))))

(defun profview--update (&optional key)
  "Ask for the table as it is now set, and select the row that has KEY."
  (profview--request
   "top"
   `(,(concat "--metric=" profview--metric)
     ,(concat "--by=" profview--grouping)
     ,(concat "--sort=" profview--sort)
     ,(format "--limit=%d" (if profview--all-rows 0 profview-row-limit))
     ,(profview--moment-option)
     ,(and profview--search (concat "--search=" profview--search))
     ,(and (alist-get 'anywhere (car (last profview--path))) "--anywhere")
     ,(and profview--inverted "--inverted")
     ,@(if profview--user-code
           (cons "--user-code" (profview--code-options))
         (profview--source-options))
     ,@(mapcar (lambda (row) (concat "--path=" (alist-get 'key row))) (reverse profview--path)))
   (lambda (top) (profview--receive top key))))

(defun profview--reload (&rest _)
  "Read the profile again, and keep the settings that still apply."
  (let ((key (profview--key-at-point)))
    (profview--request
     "info" (profview--source-options)
     (lambda (info)
       (unless profview--info
         (let-alist info
           (setq profview--grouping .opening.by
                 profview--user-code .opening.user_code)))
       (setq profview--info info
             profview--instant nil)
       (unless (member profview--metric (profview--metrics))
         (setq profview--metric (car (profview--metrics))))
       (unless (and profview--snapshot (< profview--snapshot (length (alist-get 'times info))))
         (setq profview--snapshot (profview--peak)))
       (profview--update key)))))

(defun profview--need-info ()
  "Signal an error unless the profile has been read."
  (unless profview--info
    (user-error "The profile has not been read")))

(defun profview--set-path (path)
  "Drill down to PATH, and select the row that was drilled into from there."
  (profview--need-info)
  (let ((left (and (< (length path) (length profview--path))
                   (car (last profview--path (1+ (length path)))))))
    (setq profview--path path
          profview--search nil)
    (profview--update (alist-get 'key left))))

(defun profview-drill ()
  "Split the row at point by its callers, or when inverted, by its callees."
  (interactive)
  (let ((row (profview--item)))
    (cond (profview--process (user-error "The table is still loading"))
          ((equal (alist-get 'key row) ".") (user-error "These stacks end here"))
          ((and (profview--flat-p) (or (profview--by-total-p) (zerop (alist-get 'value row))))
           (profview--set-path (list (cons '(anywhere . t) row))))
          (t (profview--set-path (cons row profview--path))))))

(defun profview-back ()
  "Undo the last `profview-search' or `profview-drill'."
  (interactive)
  (cond (profview--search (profview-search ""))
        (profview--path (profview--set-path (cdr profview--path)))
        (t (user-error "This is the top of the stack"))))

(defun profview-root ()
  "Go back to all the stacks."
  (interactive)
  (profview--set-path nil))

(defun profview-search (text)
  "Show only the rows whose name, function or place has TEXT; all if it is empty.
Unlike a search of the buffer, this sees the rows beyond `profview-row-limit'."
  (interactive (list (read-string "Search: " profview--search)))
  (profview--need-info)
  (setq profview--search (and (not (string-blank-p text)) text))
  (profview--update (and (not profview--search) (profview--key-at-point))))

(defun profview-all-rows ()
  "Show all the rows, or again at most `profview-row-limit'."
  (interactive)
  (profview--need-info)
  (setq profview--all-rows (not profview--all-rows))
  (profview--update (profview--key-at-point)))

(defun profview--next (current choices step)
  "Return the one of CHOICES that is STEP after CURRENT, going round."
  (nth (mod (+ (seq-position choices current) step) (length choices)) choices))

(defun profview-set-metric (metric)
  "Show METRIC."
  (interactive (list (completing-read "Metric: " (profview--metrics) nil t)))
  (profview--need-info)
  (setq profview--metric metric)
  (profview--update (profview--key-at-point)))

(defun profview-next-metric (&optional step)
  "Show the next metric, or the one STEP after this."
  (interactive "p")
  (profview--need-info)
  (profview-set-metric (profview--next profview--metric (profview--metrics) (or step 1))))

(defun profview-previous-metric ()
  "Show the previous metric."
  (interactive)
  (profview-next-metric -1))

(defun profview-group-by (grouping)
  "Group frames by GROUPING; interactively, by the next one."
  (interactive (list (profview--next profview--grouping profview--groupings 1)))
  (setq profview--grouping grouping)
  (profview--set-path nil))

(defun profview-invert ()
  "Start from the other end of the stacks."
  (interactive)
  (setq profview--inverted (not profview--inverted)
        profview--sort (if profview--inverted "total" "self"))
  (profview--set-path nil))

(defun profview-user-code ()
  "Hide or show the frames of the runtime and of libraries."
  (interactive)
  (setq profview--user-code (not profview--user-code))
  (profview--set-path nil))

(defun profview-sort (column)
  "Sort the rows by COLUMN; interactively, by the next one."
  (interactive (list (profview--next profview--sort '("self" "total" "name") 1)))
  (profview--need-info)
  (setq profview--sort column)
  (profview--update))

(defun profview--move (index)
  "Go to the snapshot at INDEX, or the nearest that exists."
  (profview--need-info)
  (unless (profview--times)
    (user-error "There are no moments in %s" profview--metric))
  (setq profview--snapshot (max 0 (min index (1- (length (profview--times)))))
        profview--instant nil)
  (profview--update (profview--key-at-point)))

(defun profview-later (&optional count)
  "Go one snapshot later, or COUNT."
  (interactive "p")
  (profview--move (+ (or profview--snapshot 0) (or count 1))))

(defun profview-earlier (&optional count)
  "Go one snapshot earlier, or COUNT."
  (interactive "p")
  (profview-later (- (or count 1))))

(defun profview-start ()
  "Go to the first snapshot."
  (interactive)
  (profview--move 0))

(defun profview-peak ()
  "Go to the peak of the stacks that are shown."
  (interactive)
  (profview--need-info)
  (if (not (and (profview--times) (equal (profview--kind) "level")))
      (profview--move (profview--peak))
    (setq profview--instant 'largest)
    (profview--update (profview--key-at-point))))

(defun profview-end ()
  "Go to the last snapshot."
  (interactive)
  (profview--move most-positive-fixnum))

(defun profview-show-leaks ()
  "List the leak suspects of this buffer's profile."
  (interactive)
  (profview-leaks profview--profile profview--executable))

(defun profview-show-holders ()
  "List what keeps the memory of this buffer's profile alive."
  (interactive)
  (profview-holders profview--profile profview--executable))

(defun profview--keymap (bindings)
  "Return a keymap of BINDINGS, each of them a command and its keys."
  (let ((map (make-sparse-keymap)))
    (pcase-dolist (`(,command . ,keys) bindings)
      (dolist (key keys)
        (define-key map (kbd key) command)))
    map))

(defvar profview-mode-map
  (profview--keymap
   '((profview-drill "RET") (profview-back "DEL" "^") (profview-visit "o")
     (next-line "n") (previous-line "p")
     (profview-next-metric "TAB") (profview-previous-metric "<backtab>") (profview-set-metric "m")
     (profview-earlier "<left>" "[") (profview-later "<right>" "]")
     (profview-start "{") (profview-end "}") (profview-peak "P")
     (profview-root "a") (profview-search "/") (profview-all-rows "+")
     (profview-invert "i") (profview-user-code "u") (profview-group-by "b") (profview-sort "s")
     (profview-show-leaks "L") (profview-show-holders "K")))
  "Keymap of `profview-mode'.")

(define-derived-mode profview-mode special-mode "Profview"
  "Major mode for the ranked table of a profile.

\\{profview-mode-map}"
  (setq-local revert-buffer-function #'profview--reload))

;;;###autoload
(defun profview (profile &optional executable)
  "Show the ranked table of PROFILE.
With a prefix argument, ask for the profiled EXECUTABLE too, which
gives the names of functions."
  (interactive (profview--read-arguments))
  (profview--open "profview" #'profview-mode profile executable))

;;;; Leaks

(defun profview--insert-item (prefix item)
  "Insert a line of PREFIX and the names of ITEM, a suspect or a frame."
  (let ((start (point)))
    (insert prefix)
    (profview--insert-name (or (profview--place item) (alist-get 'name item) "?") item)
    (insert "\n")
    (put-text-property start (point) 'profview-item item)))

(defun profview--insert-suspect (suspect)
  "Insert SUSPECT and its stack."
  (let-alist suspect
    (let ((start (point)) (indent (make-string 27 ?\s)))
      (profview--insert-item
       (propertize (format "%9s %11s  " (concat "+" (profview--amount .growth_bytes "bytes"))
                           (if .bytes_per_second
                               (concat (profview--amount (round .bytes_per_second) "bytes") "/s")
                             ""))
                   'face 'warning)
       suspect)
      (put-text-property start (1+ start) 'profview-suspect t)
      (insert indent (propertize .description 'face 'warning) "\n")
      (when .held_words
        (let ((held (point)))
          (insert indent (profview--printable .held_words) "\n")
          (put-text-property held (point) 'profview-item (car .held_by))))
      (dolist (row .folded_stack)
        (if (alist-get 'frames row)
            (insert indent (propertize (format "(%s)" (profview--printable (alist-get 'name row)))
                                       'face 'shadow)
                    "\n")
          (profview--insert-item indent row))))))

(defun profview--draw-leaks (leaks)
  "Show the document LEAKS."
  (let ((inhibit-read-only t))
    (erase-buffer)
    (insert "Profile: " (abbreviate-file-name profview--profile) "\n")
    (profview--insert-messages)
    (insert "\n")
    (let-alist leaks
      (insert (propertize .headline 'face (pcase .verdict
                                            ("leak" 'error)
                                            ("clean" 'success)
                                            (_ 'warning)))
              "\n")
      (when .process.summary
        (profview--insert-paragraph .process.summary))
      (when .summary
        (profview--insert-paragraph .summary))
      (insert "\n")
      (mapc #'profview--insert-suspect .suspects)
      (when .suspects
        (insert "\n"))
      (when (< (length .suspects) .available)
        (insert (format "These are the worst %d of %d.\n" (length .suspects) .available)))
      (mapc #'profview--insert-paragraph .notes))
    (profview--go-to (point-min))))

(defun profview--reload-leaks (&rest _)
  "Ask for the suspects again."
  (profview--request "leaks"
                     (cons (and profview--whole-stacks "--whole-stacks") (profview--code-options))
                     #'profview--draw-leaks))

(defun profview-whole-stacks ()
  "Unfold or fold the library frames in the suspects' stacks."
  (interactive)
  (setq profview--whole-stacks (not profview--whole-stacks))
  (profview--reload-leaks))

(defun profview--step-to-suspect (count)
  "Move over COUNT suspects; backward if it is negative."
  (let ((direction (if (< count 0) -1 1)) (left (abs count)) (target (point)))
    (save-excursion
      (while (> left 0)
        (unless (zerop (forward-line direction))
          (user-error "No more %s" (if (derived-mode-p 'profview-holders-mode) "roots" "suspects")))
        (when (get-text-property (point) 'profview-suspect)
          (setq left (1- left) target (point)))))
    (profview--go-to target)))

(defun profview--next-error (count reset)
  "Visit the suspect COUNT after point, or after the start if RESET."
  (when reset
    (goto-char (point-min)))
  (profview--step-to-suspect (or count 1))
  (profview-visit))

(defvar profview-leaks-mode-map
  (profview--keymap
   '((profview-visit "RET" "o") (next-error-no-select "n") (previous-error-no-select "p")
     (profview-whole-stacks "w") (profview-show-holders "K")))
  "Keymap of `profview-leaks-mode'.")

(define-derived-mode profview-leaks-mode special-mode "Profview-Leaks"
  "Major mode for leak suspects, which \\[next-error] visits in turn.

\\{profview-leaks-mode-map}"
  (setq-local revert-buffer-function #'profview--reload-leaks)
  (setq next-error-function #'profview--next-error
        next-error-last-buffer (current-buffer)))

;;;###autoload
(defun profview-leaks (profile &optional executable)
  "List the leak suspects of PROFILE, for `next-error' to visit.
With a prefix argument, ask for the profiled EXECUTABLE too."
  (interactive (profview--read-arguments))
  (profview--open "profview leaks" #'profview-leaks-mode profile executable))

;;;; Holders

(defun profview--insert-holder (holder depth)
  "Insert the line of HOLDER, which is DEPTH steps below its root."
  (let-alist holder
    (let ((start (point)))
      (insert (format "%9s %11s  " (profview--amount .retained_bytes "bytes")
                      (if .elements (profview--amount .elements "elements") ""))
              (make-string (* 2 depth) ?\s)
              (propertize (profview--printable .name) 'face (and (zerop depth) 'bold)))
      (when .file
        (insert "  " (propertize (profview--printable (profview--place holder)) 'face 'shadow)))
      (insert "\n")
      (put-text-property start (point) 'profview-item holder)
      (when (zerop depth)
        (put-text-property start (1+ start) 'profview-suspect t)
        (dolist (origin .allocated_at)
          (profview--insert-item
           (propertize (format "%27sabout %s allocated at " ""
                               (profview--amount (alist-get 'bytes origin) "bytes"))
                       'face 'shadow)
           origin))
        (when (> (or .more.lines 0) 0)
          (insert (propertize (format "%27sand at %d more lines\n" "" .more.lines)
                              'face 'shadow)))))))

(defun profview--insert-holders (holders more depth)
  "Insert HOLDERS at DEPTH with all below them, and a line for the rest.
MORE counts those that the document has left out."
  (let ((count (alist-get 'holders more)) (bytes (alist-get 'bytes more)))
    (dolist (holder holders)
      (let-alist holder
        (if (not (or .notable profview--all-holders))
            (setq count (1+ count) bytes (+ bytes .retained_bytes))
          (profview--insert-holder holder depth)
          (profview--insert-holders .children .more (1+ depth)))))
    (when (> count 0)
      (insert (propertize (format "%9s %13s%s%d smaller\n" (profview--amount bytes "bytes") ""
                                  (make-string (* 2 depth) ?\s) count)
                          'face 'shadow)))))

(defun profview--draw-holders (holders)
  "Show the document HOLDERS."
  (let ((inhibit-read-only t))
    (erase-buffer)
    (insert "Profile: " (abbreviate-file-name profview--profile) "\n")
    (profview--insert-messages)
    (insert "\n")
    (let-alist holders
      (profview--insert-paragraph (concat .summary " " .heap.summary))
      (insert "\n" (propertize (format "%9s %11s  Holder\n" "Retained" "Elements") 'face 'bold))
      (profview--insert-holders .holders .more 0))
    (profview--go-to (point-min))))

(defun profview--reload-holders (&rest _)
  "Ask for the holders again."
  (profview--request "holders"
                     (cons (format "--limit=%d" profview-row-limit) (profview--code-options))
                     #'profview--draw-holders))

(defun profview-all-holders ()
  "Show or hide the holders that have under a hundredth of the memory."
  (interactive)
  (setq profview--all-holders (not profview--all-holders))
  (profview--reload-holders))

(defvar profview-holders-mode-map
  (profview--keymap
   '((profview-visit "RET" "o") (next-error-no-select "n") (previous-error-no-select "p")
     (profview-all-holders "a") (profview-show-leaks "L")))
  "Keymap of `profview-holders-mode'.")

(define-derived-mode profview-holders-mode special-mode "Profview-Holders"
  "Major mode for holders, whose roots \\[next-error] visits in turn.

\\{profview-holders-mode-map}"
  (setq-local revert-buffer-function #'profview--reload-holders)
  (setq next-error-function #'profview--next-error
        next-error-last-buffer (current-buffer)))

;;;###autoload
(defun profview-holders (profile &optional executable)
  "List what keeps memory alive in PROFILE, a recording or a core file.
With a prefix argument, ask for the EXECUTABLE too."
  (interactive (profview--read-arguments))
  (profview--open "profview holders" #'profview-holders-mode profile executable))

(provide 'profview)

;;; profview.el ends here
