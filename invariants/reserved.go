package invariants

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/lang"
)

// A numberingPlan has the numbers that a regulator keeps for fiction, as dialled inside the country.
// The generator draws from ranges of its own, so that one slip cannot be in both.
type numberingPlan struct {
	region, countryCode, trunk string
	reserved, except           *regexp.Regexp
}

var numberingPlans = sync.OnceValue(func() (plans []numberingPlan) {
	for _, locale := range lang.Locales() {
		phones := lang.LocaleNamed(locale).Phone
		_, region, _ := strings.Cut(locale, "-")
		plans = append(plans, numberingPlan{
			region: region, countryCode: phones.Country, trunk: phones.Trunk,
			reserved: regexp.MustCompile(phones.Reserved), except: regexp.MustCompile(cmp.Or(phones.Except, "^$")),
		})
	}
	return plans
})

func (p numberingPlan) reserves(digits string) bool {
	return p.reserved.MatchString(digits) && !p.except.MatchString(digits)
}

// The names of RFC 2606, under which nobody can register a host.
var reservedDomains = []string{"example", "test", "invalid", "example.com", "example.net", "example.org"}

func (a *answerProof) checkReserved(c *dataset.Case) {
	for k, check := range c.Checks {
		reserved := true
		switch check.Kind {
		case "phone":
			reserved = reservedPhone(check.Value, c.Locale)
		case "email":
			host := check.Value[strings.LastIndexByte(check.Value, '@')+1:]
			reserved = reservedHost(host)
		case "url":
			reserved = reservedURL(check.Value)
		}
		if !reserved {
			a.fail(c, "reserved", entry("checks", k, "value"),
				"the %s %s is not reserved for fiction, and may be a stranger's", check.Kind, quote(check.Value))
		}
	}
}

func reservedPhone(phone, locale string) bool {
	digits := digitsOf(strings.Replace(phone, "(0)", "", 1)) // as in +44 (0)20 7946 0123
	international := strings.HasPrefix(phone, "+")
	for _, plan := range numberingPlans() {
		national, hasCode := strings.CutPrefix(digits, plan.countryCode)
		switch {
		case international && hasCode:
			return plan.reserves(plan.trunk + national)
		case !international && strings.HasSuffix(locale, "-"+plan.region):
			return plan.reserves(digits)
		}
	}
	return false
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

func reservedURL(link string) bool {
	if !strings.HasPrefix(link, "http://") && !strings.HasPrefix(link, "https://") {
		link = "https://" + link
	}
	parsed, err := url.Parse(link)
	return err == nil && reservedHost(parsed.Hostname())
}

func reservedHost(host string) bool {
	host = "." + strings.ToLower(host)
	for _, domain := range reservedDomains {
		if strings.HasSuffix(host, "."+domain) {
			return true
		}
	}
	return false
}
