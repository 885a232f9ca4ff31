package detail

import (
	"embed"

	"github.com/pelletier/go-toml/v2"

	"example.com/hearsay/internal/lang"
)

//go:embed phone_ranges.toml phone_plans.toml
var tables embed.FS

// readTable panics on a mistake, since the file is embedded.
func readTable[T any](name string) *T {
	table := new(T)
	file, err := tables.Open(name)
	if err == nil {
		err = toml.NewDecoder(file).DisallowUnknownFields().Decode(table)
	}
	if err != nil {
		panic("detail: " + name + ": " + err.Error())
	}
	return table
}

// A language is the contents of a details.toml.
type language struct {
	Compounds, Twenties               bool
	Months, Streets, Letters          [][]string
	Words                             map[role][]string
	Marks, Units, Lengths, Currencies map[string][]string
	Numbers, Ordinals                 map[int64][]string
	Patterns                          struct {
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
	andAHalf      role = "half"
	spokenZero    role = "zero" // only in dictation: "oh"
	spokenSix     role = "six"
	thousandsMark role = "thousands" // $5"k"
	percentWord   role = "percent"
	centsWord     role = "cents"
	qualifier     role = "qualifier" // 5 "business" days
	doubleWord    role = "double"    // "double" five
	tripleWord    role = "triple"
	spelledLike   role = "spelled_like" // B "as in" boy
	spellingAid   role = "spelling_aid" // "capital" B, "then" 4
	linkWord      role = "link"         // the code "is" 4416
	streetLink    role = "street_link"  // rue "de la" Paix
	numberedPlace role = "numbered"     // is an address with a number alone: "Suite" 640
	codeCue       role = "code_cue"     // says what follows
	codeVerb      role = "code_verb"    // "enter" FREESHIP
	referenceCue  role = "reference_cue"
	phoneCue      role = "phone_cue"
	moneyWord     role = "money"  // says that a bare figure is an amount
	countWord     role = "count"  // says that it is none
	rateWord      role = "rate"   // says that it may be a percent
	commonWord    role = "common" // is no code, though it stands in capitals
)

// english is all that drawing needs, so a build reads no other table.
func english() *language { return languages.In(lang.Default) }

var languages = lang.NewTable[language]("details", nil)
