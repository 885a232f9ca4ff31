package textfile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = "größe\n\nnext 日本\n"

func savedForms(t *testing.T) map[string]string {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	forms := map[string]string{"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": crlf}
	orders := map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian}
	for name, order := range orders {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		forms[name] = encoded
	}
	return forms
}

func allLines(text string, limit int) (string, error) {
	var got strings.Builder
	for line, err := range Lines(strings.NewReader(text), limit) {
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&got, "%d:%s;", line.Number, line.Text)
	}
	return got.String(), nil
}

func TestEverySavedFormReadsTheSame(t *testing.T) {
	for name, form := range savedForms(t) {
		if text, err := ReadAll(strings.NewReader(form), 100); err != nil || string(text) != clean {
			t.Errorf("%s: ReadAll gives %q, %v", name, text, err)
		}
		if lines, err := allLines(form, 100); err != nil || lines != "1:größe;3:next 日本;" {
			t.Errorf("%s: Lines gives %q, %v", name, lines, err)
		}
	}
}

func TestOtherEncodingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"ok\ngr\xf6\xdfe":      "line 2 is not valid UTF-8",
		"a\x00b\x00":           "UTF-16 without a BOM",
		"\x1f\x8b\x08\x00":     "compressed with gzip; unpack it",
		"\x28\xb5\x2f\xfd\x04": "compressed with zstd; unpack it",
	} {
		_, readErr := ReadAll(strings.NewReader(text), 100)
		_, linesErr := allLines(text, 100)
		for _, err := range []error{readErr, linesErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gives %v, want %q", text, err, want)
			}
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	for size, fits := range map[int]bool{1024: true, 1025: false, 5000: false} {
		text := strings.Repeat("x", size)
		if _, err := ReadAll(strings.NewReader(text), 1024); (err == nil) != fits {
			t.Errorf("ReadAll of %d bytes gives %v", size, err)
		}
		_, err := allLines("a\r\n"+text+"\r\n", 1024)
		if (err == nil) != fits || !fits && !strings.Contains(err.Error(), "line 2 is longer than the limit of 1 KiB") {
			t.Errorf("a line of %d bytes gives %v", size, err)
		}
	}
}
