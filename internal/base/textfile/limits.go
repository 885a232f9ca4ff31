package textfile

// MaxCaseBytes is the longest line that a cases file may have. It stands here
// so that the public package dataset can use it without exporting it.
const MaxCaseBytes = 1 << 20
