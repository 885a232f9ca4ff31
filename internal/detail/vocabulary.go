package detail

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/lang"
)

// A language is the contents of a details.toml.
type language struct {
	Function                           []string
	LetterNames                        []string `toml:"letter_names"`
	Compounds, Twenties                bool
	Months, Streets, Letters           [][]string
	Words                              map[role][]string
	Marks, Units, Currencies           map[string][]string
	Lengths, Phrases, Hints, Fractions map[string][]string
	Numbers, Ordinals                  map[int64][]string
	Patterns                           struct {
		Digits, Qualifiers []string
		Units              map[string]string
		Currencies         map[string]currencyPatterns
	}
}

// A role is the part that a word plays in or beside a detail.
type role string

const (
	doubtfulMonth role = "doubtful_month" // is an ordinary word too: "may"
	dayEnding     role = "day_ending"     // 3"rd"
	ordinalEnding role = "ordinal_ending" // makes a number word an ordinal: zehn"ten"
	dateLink      role = "date_link"      // 3 "of" May
	rangeWord     role = "range"          // 3 "to" 5 May
	joiner        role = "joiner"         // a hundred "and" five
	article       role = "article"        // "a" week
	lastDay       role = "last_day"       // "the end of" April
	basisPoints   role = "basis_points"
	secondsWord   role = "seconds"
	decimalWord   role = "decimal" // two "point" five
	copula        role = "copula"  // the code "is" bluebird
	spokenZero    role = "zero"    // only in dictation: "oh"
	spokenSix     role = "six"
	thousandsMark role = "thousands" // $5"k"
	percentWord   role = "percent"
	centsWord     role = "cents"
	qualifier     role = "qualifier" // 5 "business" days
	doubleWord    role = "double"    // "double" five
	tripleWord    role = "triple"
	spelledLike   role = "spelled_like" // B "as in" boy
	spellingAid   role = "spelling_aid" // "capital" B, "then" 4
	aside         role = "aside"        // Heron "with a capital" H
	endingCue     role = "ending"       // the card "ending in" 8821
	linkWord      role = "link"         // the code "is" 4416
	streetLink    role = "street_link"  // rue "de la" Paix
	numberedPlace role = "numbered"     // is an address with a number alone: "Suite" 640
	houseWord     role = "house"        // ends a house's name: Rose "Cottage"
	addressCue    role = "address_cue"  // send it "to" 17 Kestrel Fold
	codeCue       role = "code_cue"     // says what follows
	codeVerb      role = "code_verb"    // "enter" FREESHIP
	referenceCue  role = "reference_cue"
	phoneCue      role = "phone_cue"
	network       role = "network"       // a handle may follow it
	mailProvider  role = "mail_provider" // its domain is no one stranger's
	shortCue      role = "short_cue"     // even a short code may follow it: "extension" 471
	dayCue        role = "day_cue"       // "the" 14th
	dateCue       role = "date_cue"      // "by" 3/4
	yearCue       role = "year_cue"      // "since" 1998
	pointsWord    role = "points"        // is counted like money: 500 "miles"
	streetFiller  role = "street_filler" // may be left out of an address: 12 "North" Main Street
	moneyWord     role = "money"         // says that a bare figure is an amount
	countWord     role = "count"         // says that it is none
	priceWord     role = "price"         // takes that back: "per" seat
	singularUnit  role = "singular"      // in a key, names no length of time: "rent_month"
	rateWord      role = "rate"          // says that it may be a percent
	commonWord    role = "common"        // is no code, though it stands in capitals
)

// english is all that drawing needs, so a build reads no other table.
func english() *language { return languages.In(lang.Default) }

var languages = lang.NewTable[language]("details", nil)

// A lexicon gives the meanings of phrases.
type lexicon[T any] map[string]lexiconEntry[T]

type lexiconEntry[T any] struct {
	meaning T
	whole   bool // a phrase ends here
	goesOn  bool // a longer one starts so
}

func lexiconKey(plain string) string {
	if span(plain, isAlnum) == len(plain) { // the usual case, for speed
		return plain
	}
	return strings.ReplaceAll(strings.ReplaceAll(plain, "-", " "), "_", " ")
}

func (l *lexicon[T]) add(meaning T, phrases ...string) {
	if *l == nil {
		*l = lexicon[T]{}
	}
	for _, phrase := range phrases {
		key := lexiconKey(plainText(phrase))
		for end := 0; end < len(key); {
			end += tokenSize(key[end:])
			entry := (*l)[key[:end]]
			if end == len(key) {
				entry.meaning = meaning
				entry.whole = true
			} else {
				entry.goesOn = true
			}
			(*l)[key[:end]] = entry
		}
	}
}

// get gives the meaning of a phrase in plain text, or the zero value.
func (l lexicon[T]) get(plain string) T { return l[lexiconKey(plain)].meaning }

// scan reads the longest phrase at the start of plain text.
func (l lexicon[T]) scan(s string) (meaning T, size int) {
	for end := 0; end < len(s); {
		end += tokenSize(s[end:])
		entry := l[lexiconKey(s[:end])]
		if entry.whole {
			meaning, size = entry.meaning, end
		}
		if !entry.goesOn {
			break
		}
	}
	return meaning, size
}

// A vocabulary holds the words of all languages, since a text does not say which it is in.
type vocabulary struct {
	roles    map[role]*lexicon[bool]
	months   lexicon[int]
	ordinals lexicon[int64]
	units    lexicon[string]
	// phrases and hints give values as text, which [Find] reads.
	phrases, hints lexicon[string]
	// fractions gives the digits after the point.
	fractions  lexicon[string]
	currencies lexicon[[]string]
	// symbols are the words for one character in dictation: "dot", "bravo", "oh".
	symbols lexicon[string]
	// streets gives all the spellings of a sort of street.
	streets lexicon[[]string]
	// streetLanguage gives the first language that has a word for a street.
	streetLanguage map[string]*language
	// joinedStreets may end a longer word.
	joinedStreets []string
	numerals      []*numeralSystem
	// numberWords and compoundStarts rule out most words before any language is tried.
	numberWords, compoundStarts map[string]bool
	// significant has each word that may be part of a detail, or change how the next is read.
	significant map[string]bool
	// starters has the first word of each phrase that can start a detail, or stand for a character.
	starters map[string]struct{}
	// languagesOf gives the languages in which a word is a function word, such as "the".
	languagesOf map[string][]string
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		roles:          map[role]*lexicon[bool]{},
		numberWords:    map[string]bool{},
		compoundStarts: map[string]bool{},
		significant:    map[string]bool{},
		languagesOf:    map[string][]string{},
		streetLanguage: map[string]*language{},
	}
	for _, code := range languages.Codes() {
		v.add(languages.In(code))
		for _, word := range languages.In(code).Function {
			v.languagesOf[plainText(word)] = append(v.languagesOf[plainText(word)], code)
		}
	}
	starters := slices.Concat(lo.Keys(v.numberWords), lo.Keys(v.months), lo.Keys(v.ordinals), lo.Keys(v.phrases),
		lo.Keys(v.units), lo.Keys(v.currencies), lo.Keys(v.symbols), lo.Keys(v.streets), lo.Keys(v.fractions))
	for _, part := range []role{article, spellingAid, aside, endingCue, doubleWord, tripleWord, streetFiller, lastDay} {
		starters = append(starters, lo.Keys(*v.roles[part])...)
	}
	v.starters = lo.Keyify(starters)
	return v
})

// mayStart is false of most words, which no table need then be asked about.
func (v *vocabulary) mayStart(word string) bool {
	return len(word) == 1 || lo.HasKey(v.starters, word) || v.compoundStarts[head(word, compoundStartSize)]
}

func (v *vocabulary) add(l *language) {
	for part, phrases := range l.Words {
		if v.roles[part] == nil {
			v.roles[part] = &lexicon[bool]{}
		}
		v.roles[part].add(true, phrases...)
		insignificant := []role{aside, commonWord, countWord, priceWord, rateWord, mailProvider, dayCue, dateCue, yearCue}
		if !slices.Contains(insignificant, part) {
			v.markSignificant(phrases)
		}
	}
	for i, names := range l.Months {
		v.months.add(i+1, v.markSignificant(names)...)
	}
	addTable(v, &v.ordinals, l.Ordinals)
	addTable(v, &v.units, l.Units)
	addTable(v, &v.phrases, l.Lengths)
	addTable(v, &v.phrases, l.Phrases)
	addTable(v, &v.fractions, l.Fractions)
	for values, names := range l.Hints {
		v.hints.add(values, names...)
	}
	for code, names := range l.Currencies {
		for _, name := range v.markSignificant(names) {
			codes := append(slices.Clone(v.currencies.get(plainText(name))), code)
			slices.Sort(codes)
			v.currencies.add(slices.Compact(codes), name)
		}
	}
	for _, name := range l.Words[numberedPlace] {
		v.streets.add([]string{name}, name)
	}
	for _, names := range l.Streets {
		for _, name := range names {
			name = plainText(name)
			v.streets.add(slices.Concat(v.streets.get(name), names), name)
			v.streetLanguage[name] = cmp.Or(v.streetLanguage[name], l)
		}
		if l.Compounds {
			v.joinedStreets = append(v.joinedStreets, segments(plainText(strings.Join(names, " ")))...)
		}
	}
	v.addNumerals(l)
	addTable(v, &v.symbols, l.Marks)
	for i, names := range l.Letters {
		v.symbols.add(string(rune('a'+i)), names...)
	}
	for _, entry := range l.LetterNames {
		v.symbols.add(entry[:1], entry[2:])
	}
	v.symbols.add("0", l.Words[spokenZero]...)
	v.symbols.add("6", l.Words[spokenSix]...)
}

// addTable adds the phrases of each meaning, and marks them as significant.
func addTable[T comparable](v *vocabulary, to *lexicon[T], table map[T][]string) {
	for meaning, phrases := range table {
		to.add(meaning, v.markSignificant(phrases)...)
	}
}

// markSignificant notes the words of the phrases as significant, and returns the phrases.
func (v *vocabulary) markSignificant(phrases []string) []string {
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

// hasRole reports whether the word has any of the roles.
func hasRole(word string, parts ...role) bool {
	return word != "" && slices.ContainsFunc(parts, func(part role) bool { return scanRole(word, part) == len(word) })
}

func anyHasRole(names []string, parts ...role) bool {
	return slices.ContainsFunc(names, func(name string) bool { return hasRole(name, parts...) })
}

func isUnit(word string) bool     { return words().units.get(word) != "" }
func isCurrency(word string) bool { return words().currencies.get(word) != nil }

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

// isFunctionWord is true of a word such as "the", which names nothing.
func isFunctionWord(word string) bool { return words().languagesOf[word] != nil }
