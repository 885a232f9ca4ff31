package detail

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A meaning is one way to take the text at a place: size bytes, which stand for these characters.
type meaning struct {
	characters string
	size       int
}

// appendMeanings adds each way to take the token at plain[at]. One without characters skips it.
func appendMeanings(meanings []meaning, plain string, at int) []meaning {
	s := plain[at:]
	token := s[:tokenSize(s)]
	first, _ := utf8.DecodeRuneInString(token)
	switch {
	case isLetter(s[0]) && words().mayStart(token):
		meanings = append(meanings, meaning{characters: token, size: len(token)})
		return appendDictated(meanings, s, token)
	case unicode.IsLetter(first) || unicode.IsDigit(first):
		return append(meanings, meaning{characters: token, size: len(token)})
	}
	endsSentence := token == "." && isSpace(byteAt(s, 1)) && !isSpace(byteAt(plain, at-1))
	if token == "@" || token == "." && !endsSentence {
		meanings = append(meanings, meaning{characters: token, size: 1})
	}
	return append(meanings, meaning{size: len(token)})
}

// appendDictated adds what a word stands for when a value is read out.
func appendDictated(meanings []meaning, s, word string) []meaning {
	if symbol, size := words().symbols.scan(s); size > 0 {
		// No needle has a hyphen, so "dash" is skipped.
		meanings = append(meanings, meaning{characters: strings.TrimPrefix(symbol, "-"), size: size})
		if symbol == "." {
			meanings = append(meanings, meaning{size: size})
		}
	}
	// "twenty five" is 25, or 20 and then 5.
	for _, text := range []string{s, word} {
		if n, size := scanNumberWords(text); size > 0 {
			meanings = append(meanings, meaning{characters: strconv.FormatInt(n, 10), size: size})
		}
	}
	if digits, size := scanRepeatedDigit(s); size > 0 {
		meanings = append(meanings, meaning{characters: digits, size: size})
	}
	if size := scanRole(s, spellingAid); size > 0 {
		meanings = append(meanings, meaning{size: size})
	}
	if len(word) == 1 && byteAt(s, 1) == ' ' { // "B as in boy"
		size := 2 + scanRole(s[2:], spelledLike)
		if size > 2 && byteAt(s, size) == ' ' && byteAt(s, size+1) == word[0] {
			meanings = append(meanings, meaning{characters: word, size: size + 1 + tokenSize(s[size+1:])})
		}
	}
	return meanings
}

// scanSpokenDigit reads one digit, as a word or a figure.
func scanSpokenDigit(s string) (digit string, size int) {
	word := s[:span(head(s, longestCompound), isAlnum)]
	if len(word) == 1 && isDigit(word[0]) {
		return word, 1
	}
	if symbol, read := words().symbols.scan(word); read == len(word) && isDigit(byteAt(symbol, 0)) {
		return symbol, read
	}
	if n, read := scanNumberWords(word); read > 0 && read == len(word) && n < 10 {
		return string(rune('0' + n)), read
	}
	return "", 0
}

// scanRepeatedDigit reads "double five" and "triple oh".
func scanRepeatedDigit(s string) (digits string, size int) {
	times := 2
	size = scanRole(s, doubleWord)
	if size == 0 {
		times = 3
		size = scanRole(s, tripleWord)
	}
	if size == 0 {
		return "", 0
	}
	size += spacing(s[size:])
	digit, read := scanSpokenDigit(s[size:])
	if read == 0 {
		return "", 0
	}
	return strings.Repeat(digit, times), size + read
}
