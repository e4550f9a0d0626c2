;;; profview-tests.el --- Tests of profview.el  -*- lexical-binding: t; -*-

;;; Commentary:

;; test_emacs.py runs these against the real program.  The numbers are
;; from shop-leak.expected.json and shop-leak.words.txt in the corpus,
;; at 8 bytes a word.

;;; Code:

(require 'ert)
(require 'profview)

(setq profview-program (getenv "PROFVIEW_PROGRAM"))

(defun profview-tests--input (name)
  (expand-file-name name (getenv "PROFVIEW_INPUTS")))

(defun profview-tests--wait ()
  "Wait until the selected window's buffer has its answer."
  (set-buffer (window-buffer))
  (with-timeout (120 (ert-fail "No answer"))
    (while profview--process
      (accept-process-output nil 0.01))))

(defun profview-tests--open (command name &optional executable)
  (delete-other-windows)
  (funcall command (profview-tests--input name)
           (and executable (profview-tests--input executable)))
  (profview-tests--wait))

(defun profview-tests--press (&rest keys)
  (dolist (key keys)
    (call-interactively (key-binding (kbd key)))
    (profview-tests--wait)))

(defun profview-tests--click (label)
  (goto-char (point-min))
  (search-forward label)
  (push-button (match-beginning 0))
  (profview-tests--wait))

(defun profview-tests--shows (pattern)
  (should (string-match-p pattern (buffer-string))))

(defun profview-tests--on (pattern)
  (should (string-match-p pattern (thing-at-point 'line))))

(defun profview-tests--visited ()
  (with-current-buffer (window-buffer)
    (list (file-name-nondirectory buffer-file-name) (line-number-at-pos))))

(defun profview-tests--own-lines ()
  "Open shop-leak at the end, by the lines of shop.ml."
  (profview-tests--open #'profview "shop-leak.spacetime")
  (profview-tests--press "}"))

(ert-deftest profview-opens-at-the-peak-without-blocking ()
  (profview (profview-tests--input "shop-leak.spacetime"))
  (profview-tests--shows "\\`Reading ")
  (profview-tests--wait)
  (profview-tests--shows "6\\.75 s, 27 of 40")
  (profview-tests--shows "Total: +16\\.2 MB"))

(ert-deftest profview-asks-for-the-executable-with-a-prefix ()
  (let ((answers (mapcar #'profview-tests--input '("shop-leak.spacetime" "shop.exe")))
        (current-prefix-arg '(4)))
    (cl-letf (((symbol-function 'read-file-name) (lambda (&rest _) (pop answers))))
      (call-interactively #'profview)))
  (profview-tests--wait)
  (profview-tests--press "}")
  (profview-tests--on "8\\.68 MB.*Shop.*create"))

(ert-deftest profview-moves-through-time-and-keeps-the-row ()
  (profview-tests--own-lines)
  (profview-tests--shows "Total: +16\\.1 MB")
  (forward-line)
  (profview-tests--on "2\\.52 MB.*shop\\.ml:49")
  (profview-tests--press "P" "<left>")
  (profview-tests--shows "6\\.5 s, 26 of 40\n.*\nTotal: +15\\.8 MB")
  (profview-tests--on "shop\\.ml:49")
  (profview-tests--press "{" "<left>")
  (profview-tests--shows "0\\.25 s, 1 of 40\n.*\nTotal: +683 kB")
  (profview-tests--press "}")
  (profview-tests--on "2\\.52 MB.*shop\\.ml:49"))

(ert-deftest profview-shows-only-the-newest-answer ()
  (profview-tests--open #'profview "shop-leak.spacetime")
  (profview-start)
  (dotimes (_ 27) (profview-later))
  (profview-tests--wait)
  (profview-tests--shows "7 s, 28 of 40\n.*\nTotal: +11\\.8 MB")
  (with-timeout (120 (ert-fail (process-list)))
    (while (process-list)
      (accept-process-output nil 0.01)))
  (should-not (get-buffer " *profview output*")))

(ert-deftest profview-switches-metrics ()
  (profview-tests--open #'profview "shop-leak.spacetime")
  (profview-tests--press "TAB")
  (profview-tests--shows "Total: +254,099")
  (profview-tests--click "calls")
  (profview-tests--shows "the whole run\n.*\nTotal: +15,822,968")
  (should-error (profview-later) :type 'user-error))

(ert-deftest profview-drills-down-and-back ()
  (profview-tests--own-lines)
  (profview-tests--press "RET")
  (profview-tests--on "8\\.68 MB.*100\\.0%.*shop\\.ml:49")
  (profview-tests--press "RET")
  (profview-tests--shows "Stack: +all < shop\\.ml:29 < shop\\.ml:49")
  (profview-tests--press "DEL")
  (profview-tests--on "shop\\.ml:49")
  (profview-tests--click "all <")
  (profview-tests--on "shop\\.ml:29"))

(ert-deftest profview-inverts-and-sorts ()
  (profview-tests--own-lines)
  (profview-tests--press "s")
  (profview-tests--on "12\\.8 MB.*shop\\.ml:76")
  (profview-tests--click "Self")
  (profview-tests--on "shop\\.ml:29")
  (profview-tests--click "[ ] inverted")
  (profview-tests--on "12\\.8 MB +79\\.3%.*shop\\.ml:76"))

(ert-deftest profview-opens-on-your-lines-with-one-key-to-everything ()
  (profview-tests--open #'profview "shop-leak.spacetime")
  (profview-tests--on "shop\\.ml:29")
  (profview-tests--shows "\\[x\\] my code only (u shows everything)")
  (profview-tests--press "u" "g")
  (profview-tests--shows "bytes\\.ml:42"))

(ert-deftest profview-says-what-the-limit-leaves-out ()
  (let ((profview-row-limit 1))
    (profview-tests--own-lines)
    ;; 16.1 MB in all, less the 8.68 MB of the first row.
    (profview-tests--shows "\n[0-9]+ more rows have 7\\.4[0-9] MB of their own")
    (profview-tests--click "Show all")
    (profview-tests--shows "2\\.52 MB.*shop\\.ml:49")
    (should-not (string-match-p "more rows" (buffer-string)))))

(ert-deftest profview-searches-beyond-the-limit-and-the-level ()
  (let ((profview-row-limit 1))
    (profview-tests--own-lines)
    (profview-tests--press "i")
    (profview-search "shop.ml:49")
    (profview-tests--wait)
    (profview-tests--shows "matching rows: 1\n")
    (profview-tests--on "2\\.52 MB +11\\.2 MB.*shop\\.ml:49")
    (profview-tests--press "RET")
    (profview-tests--on "11\\.2 MB.*shop\\.ml:76")))

(ert-deftest profview-opens-a-row-to-the-value-that-it-is-sorted-by ()
  (profview-tests--own-lines)
  (profview-tests--press "s")
  (forward-line)
  (profview-tests--press "RET")
  (profview-tests--shows "shop\\.ml:49 and its callees *\nTotal: +11\\.2 MB")
  (profview-tests--press "RET" "a")
  (profview-tests--shows "Stack: +all *\nTotal: +16\\.1 MB"))

(ert-deftest profview-goes-to-the-peak-of-the-path ()
  (profview-tests--open #'profview "shop-leak.spacetime")
  (profview-tests--press "RET" "P")
  (profview-tests--shows "10 s, 40 of 40\n.*\nTotal: +8\\.68 MB"))

(ert-deftest profview-gives-the-reason-for-an-empty-table ()
  (profview-tests--own-lines)
  (profview-tests--press "RET" "{")
  (profview-tests--shows "no live-bytes at 250 ms, but has 8\\.68 MB")
  (profview-tests--open #'profview "no-snapshots.spacetime")
  (profview-tests--click "live-bytes")
  (profview-tests--shows "Total: +unknown")
  (profview-tests--shows "The profile has no snapshots"))

(ert-deftest profview-warns-of-the-callers-of-a-probe ()
  (profview-tests--open #'profview "probe-walk.bin")
  (should (string-match-p "with -e" (cadr (should-error (profview-visit)))))
  (profview-tests--press "RET")
  (profview-tests--shows "callers are unreliable"))

(ert-deftest profview-visits-the-call-of-a-caller ()
  (profview-tests--open #'profview "leak.ctf")
  (profview-tests--press "b" "RET")
  (profview-tests--on "Leak\\.handle")
  (profview-tests--press "o")
  (should (equal (car (profview-tests--visited)) "leak.ml"))
  (profview-tests--on "audit"))

(ert-deftest profview-visits-the-source ()
  (profview-tests--own-lines)
  (profview-tests--press "o")
  (should (equal (profview-tests--visited) '("shop.ml" 29))))

(ert-deftest profview-finds-source-only-inside-its-directories ()
  (profview-tests--open #'profview "shop-leak.spacetime")
  (should (equal (profview--find-source "/build/src/shop.ml") (profview-tests--input "shop.ml")))
  (dolist (file '("/etc/passwd" "../../../../../../etc/passwd" "~root/.profile"))
    (should-not (profview--find-source file))))

(ert-deftest profview-marks-estimates ()
  (profview-tests--open #'profview "leak.ctf")
  ;; 1459 samples at the peak, at 0.0005 a word.
  (profview-tests--shows "Total: +23\\.3 MB (an estimate, at a sample rate of 0\\.0005")
  (profview-tests--shows "^ +~[0-9.]+ kB"))

(ert-deftest profview-shows-errors-and-warnings ()
  (profview-tests--open #'profview "missing")
  (profview-tests--shows "missing.*No such file")
  (should-error (profview-later) :type 'user-error)
  (profview-tests--open #'profview "killed.spacetime")
  (profview-tests--shows "did not exit normally")
  (let ((profview-program "no-such-profview"))
    (should-error (profview-tests--open #'profview "leak.ctf") :type 'user-error)))

(ert-deftest profview-leaks-are-walked-by-next-error ()
  (profview-tests--open #'profview-leaks "shop-leak.spacetime")
  (dolist (line '(29 49 32))
    (next-error)
    (should (equal (profview-tests--visited) (list "shop.ml" line))))
  (should-error (next-error) :type 'user-error)
  (previous-error)
  (should (equal (profview-tests--visited) '("shop.ml" 49)))
  (profview-tests--open #'profview-leaks "shop-fixed.spacetime")
  (profview-tests--shows "nothing keeps growing"))

(ert-deftest profview-leaks-gives-the-verdict ()
  (profview-tests--open #'profview-leaks "bigheap.ctf")
  (profview-tests--shows "Undecided: there were too few collections")
  (profview-tests--shows "Gc\\.full_major"))

(ert-deftest profview-finds-files-from-the-root-of-the-project ()
  (with-temp-buffer
    (setq default-directory (profview-tests--input "project/bin/"))
    (profview-tests--open #'profview-leaks "names.ctf"))
  (profview-tests--wait)
  (profview-tests--shows "Leak: 6 lines keep growing")
  (profview-tests--shows "([0-9]+ frames in .*Angstrom")
  (should-not (profview--find-source "angstrom/lib/parser.ml"))
  (profview-tests--press "w")
  (profview-tests--shows "angstrom/lib/parser\\.ml:")
  (next-error)
  (should (equal (profview-tests--visited) '("parser.ml" 3))))

(ert-deftest profview-passes-on-whose-code-is-whose ()
  (with-temp-buffer
    (setq-local profview-library '("^App"))
    (profview-tests--open #'profview-leaks "names.ctf"))
  (profview-tests--wait)
  (profview-tests--shows "/s +bin/main\\.ml:4"))

(ert-deftest profview-shows-all-code-despite-a-library-pattern ()
  (profview-tests--open #'profview "shop-leak.spacetime")
  (setq-local profview-library '("list"))
  (profview-tests--press "u")
  (profview-tests--shows "bytes\\.ml:42"))

(ert-deftest profview-tells-a-module-from-its-file ()
  (with-temp-buffer
    (profview--insert-name "desk.ml:57" '((function . "Desk")))
    (should (equal (buffer-string) "desk.ml:57  Desk"))))

(ert-deftest profview-leads-from-a-suspect-to-its-holder ()
  (profview-tests--open #'profview-leaks "desk.profview")
  (goto-char (point-min))
  (search-forward "held by Desk.Events.subscribers")
  (call-interactively (key-binding (kbd "RET")))
  (should (equal (profview-tests--visited) '("desk.ml" 9))))

(ert-deftest profview-lists-the-holders ()
  (profview-tests--open #'profview-leaks "desk.profview")
  (profview-tests--press "K")
  (profview-tests--shows " 1,500 +Queue")
  (profview-tests--shows "closure of Desk\\.Session\\.login")
  (profview-tests--shows "about [0-9.]+ .B allocated at .*desk\\.ml:18")
  (should-not (string-match-p "Desk\\.Session\\.table" (buffer-string)))
  (profview-tests--press "a")
  (profview-tests--shows "Desk\\.Session\\.table")
  (next-error)
  (should (equal (profview-tests--visited) '("desk.ml" 9))))

(ert-deftest profview-escapes-control-characters ()
  (should (equal (profview--printable "a\n\e[1m\u202eé") "a\\x0a\\x1b[1m\\x202eé")))

;;; profview-tests.el ends here
