package detail

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A vocabulary holds the words of all languages, since a text does not say which it is in.
type vocabulary struct {
	roles      map[role]*lexicon[bool]
	months     lexicon[int]
	ordinals   lexicon[int64]
	units      lexicon[string]
	lengths    lexicon[duration]
	currencies lexicon[[]string]
	// symbols are the words for one character in dictation: "dot", "bravo", "oh".
	symbols lexicon[string]
	// streets gives all the spellings of a sort of street.
	streets lexicon[[]string]
	// joinedStreets may end a longer word.
	joinedStreets []string
	counting      []*counting
	// numberWords and compoundStarts rule out most words before any language is tried.
	numberWords, compoundStarts map[string]bool
	// significant has each word that may be part of a detail, or change how the next is read.
	significant map[string]bool
	// starters has the first word of each phrase that can start a detail, or stand for a character.
	starters map[string]bool
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		roles:          map[role]*lexicon[bool]{},
		numberWords:    map[string]bool{},
		compoundStarts: map[string]bool{},
		significant:    map[string]bool{},
	}
	for _, code := range languages.Codes() {
		v.add(languages.In(code))
	}
	v.starters = maps.Clone(v.numberWords)
	for _, keys := range []iter.Seq[string]{
		maps.Keys(v.months.entries), maps.Keys(v.ordinals.entries), maps.Keys(v.lengths.entries),
		maps.Keys(v.currencies.entries), maps.Keys(v.symbols.entries), maps.Keys(v.streets.entries),
		maps.Keys(v.roles[article].entries), maps.Keys(v.roles[spellingAid].entries),
		maps.Keys(v.roles[doubleWord].entries), maps.Keys(v.roles[tripleWord].entries),
	} {
		for key := range keys {
			v.starters[key] = true
		}
	}
	return v
})

// mayStart is false of most words, which no table need then be asked about.
func (v *vocabulary) mayStart(word string) bool {
	return len(word) == 1 || v.starters[word] || v.compoundStarts[head(word, compoundStartSize)]
}

func (v *vocabulary) add(l *language) {
	for part, phrases := range l.Words {
		if v.roles[part] == nil {
			v.roles[part] = &lexicon[bool]{}
		}
		v.roles[part].add(true, phrases...)
		if part != commonWord && part != countWord && part != rateWord {
			v.signify(phrases)
		}
	}
	for i, names := range l.Months {
		v.months.add(i+1, v.signify(names)...)
	}
	for day, names := range l.Ordinals {
		v.ordinals.add(day, v.signify(names)...)
	}
	for unit, names := range l.Units {
		v.units.add(unit, v.signify(names)...)
	}
	for length, names := range l.Lengths {
		figure, unit, _ := strings.Cut(length, " ")
		v.lengths.add(duration{count: wholeNumber(figure), unit: unit}, v.signify(names)...)
	}
	for code, names := range l.Currencies {
		for _, name := range v.signify(names) {
			codes := append(slices.Clone(v.currencies.get(plainText(name))), code)
			slices.Sort(codes)
			v.currencies.add(slices.Compact(codes), name)
		}
	}
	for _, name := range l.Words[numberedPlace] {
		v.streets.add([]string{name}, name)
	}
	for _, names := range l.Streets {
		v.streets.add(names, names...)
		if l.Compounds {
			v.joinedStreets = append(v.joinedStreets, segments(plainText(strings.Join(names, " ")))...)
		}
	}
	v.addDictation(l)
	v.addCounting(l)
}

func (v *vocabulary) addDictation(l *language) {
	for mark, names := range l.Marks {
		v.symbols.add(mark, v.signify(names)...)
	}
	for i, names := range l.Letters {
		v.symbols.add(string(rune('a'+i)), names...)
	}
	v.symbols.add("0", l.Words[spokenZero]...)
	v.symbols.add("6", l.Words[spokenSix]...)
}

// signify notes the words of the phrases as significant, and returns the phrases.
func (v *vocabulary) signify(phrases []string) []string {
	for _, phrase := range phrases {
		for _, word := range segments(plainText(phrase)) {
			v.significant[word] = true
		}
	}
	return phrases
}

// scanRole gives the size of the phrase of that role with which s starts, or 0.
func scanRole(s string, part role) int {
	_, size := words().roles[part].scan(s)
	return size
}

func hasRole(word string, part role) bool { return word != "" && scanRole(word, part) == len(word) }

// IsOrdinary reports whether a word, with any punctuation around it, can neither be part of a
// quantity nor change how what follows it is read.
func IsOrdinary(word string) bool {
	if size := span(word, isLetter); size > 1 && size == len(word) && !words().mayStart(word) {
		return !words().significant[word]
	}
	p := Read(word)
	bare := strings.TrimFunc(p.plain, func(r rune) bool { return r != '@' && r != '%' && unicode.IsPunct(r) })
	isCapitals := len(bare) > 1 && p.cased == strings.ToUpper(p.cased)
	notInWords := func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }
	if bare == "" || isCapitals || strings.ContainsFunc(bare, notInWords) {
		return false
	}
	_, dayWord := scanDayWord(bare)
	_, numberWord := scanNumberWords(bare)
	significant := slices.ContainsFunc(segments(bare), func(part string) bool { return words().significant[part] })
	return !significant && dayWord == 0 && numberWord == 0
}
