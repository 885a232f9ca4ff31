package textfile

import "fmt"

// MaxCaseBytes is the longest line that a cases file may have. It stands here
// so that the public package dataset can use it without exporting it.
const MaxCaseBytes = 1 << 20

// Size spells a limit in bytes for a message.
func Size(n int) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
