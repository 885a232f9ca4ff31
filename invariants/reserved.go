package invariants

import (
	"net/url"
	"regexp"
	"strings"

	"example.com/hearsay/dataset"
)

// The numbers that regulators keep for fiction, as dialled inside the country.
// The generator has a table of its own, so that one slip cannot be in both.
var numberingPlans = []numberingPlan{
	{
		region: "US", countryCode: "1", trunk: "1",
		reserved: regexp.MustCompile(`^1?[2-9]\d\d55501\d\d$`),
		// Toll-free codes, which are 8 and a doubled digit, reserve nothing: 800-555-0142 may be somebody's.
		except: regexp.MustCompile(`^1?8(?:00|22|33|44|55|66|77|88)`),
	},
	{
		region: "GB", countryCode: "44", trunk: "0",
		reserved: regexp.MustCompile(`^0(?:(?:11[3-8]|1[2-6]1)4960|2079460|1914980|2896496|2920180|` +
			`1632960|7700900|8081570|9098790|3069990)\d{3}$`),
	},
	{
		region: "AU", countryCode: "61", trunk: "0",
		reserved: regexp.MustCompile(`^(?:0[2378](?:5550|7010)\d{4}|0?1800160401|0?1[38]00975(?:70[7-9]|71[01])|` +
			`049157(?:0006|0110|015[6-9]|0313|0737|1266|1491|1804|2549|2665|2983|3087|3770|4118|4632|5254|5789|` +
			`6398|6801|7426|7644|8148|8888|8957|9212|9455|9760))$`),
	},
}

type numberingPlan struct {
	region, countryCode, trunk string
	reserved, except           *regexp.Regexp
}

func (p numberingPlan) reserves(digits string) bool {
	return p.reserved.MatchString(digits) && (p.except == nil || !p.except.MatchString(digits))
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
	for _, plan := range numberingPlans {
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
