package detail

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A phoneRange is reserved for fiction by its country's regulator. In rest, '#' is any digit.
type phoneRange struct {
	area, rest string
	local      bool
}

// Every North American area code reserves 555-0100 to 555-0199. These are in use in the United States.
var usAreaCodes = strings.Fields(`
	201 202 203 205 206 207 208 209 210 212 213 214 215 216 217 218 219 220 223 224 225 228 229 231 234 239 240 248
	251 252 253 254 256 260 262 267 269 270 272 276 279 281 301 302 303 304 305 307 308 309 310 312 313 314 315 316
	317 318 319 320 321 323 325 326 330 331 332 334 336 337 339 341 346 347 351 352 360 361 364 380 385 386 401 402
	404 405 406 407 408 409 410 412 413 414 415 417 419 423 424 425 430 432 434 435 440 442 443 445 458 463 469 470
	475 478 479 480 484 501 502 503 504 505 507 508 509 510 512 513 515 516 517 518 520 530 531 534 539 540 541 551
	559 561 562 563 564 567 570 571 573 574 575 580 585 586 601 602 603 605 606 607 608 609 610 612 614 615 616 617
	618 619 620 623 626 628 629 630 631 636 640 641 646 650 651 657 659 660 661 662 667 669 678 680 681 682 689 701
	702 703 704 706 707 708 712 713 714 715 716 717 718 719 720 724 725 726 727 731 732 734 737 740 743 747 754 757
	760 762 763 765 769 770 772 773 774 775 779 781 785 786 801 802 803 804 805 806 808 810 812 813 814 815 816 817
	818 820 828 830 831 832 838 843 845 847 848 850 854 856 857 858 859 860 862 863 864 865 870 872 878 901 903 904
	906 907 908 909 910 912 913 914 915 916 917 918 919 920 925 928 929 930 931 934 936 937 938 940 941 947 949 951
	952 954 956 959 970 971 972 973 978 979 980 984 985 986 989`)

var (
	britishRanges = append(inAreas("113 114 115 116 117 118 121 131 141 151 161", "496 0###"),
		phoneRange{"20", "7946 0###", true}, phoneRange{"191", "498 0###", true}, phoneRange{"29", "2018 0###", true},
		phoneRange{"1632", "960###", true}, phoneRange{"7700", "900###", false}, phoneRange{"808", "157 0###", false},
		phoneRange{"306", "999 0###", false})
	australianRanges = append(inAreas("2 3 7 8", "5550 ####"), inAreas("2 3 7 8", "7010 ####")...)

	// Reserved too, but never drawn: a premium rate range, and Australia's single numbers.
	otherReserved = strings.Fields(`9098790### 1800160401
		1800975707 1800975708 1800975709 1800975710 1800975711 1300975707 1300975708 1300975709 1300975710 1300975711
		491570006 491570110 491570156 491570157 491570158 491570159 491570313 491570737 491571266 491571491
		491571804 491572549 491572665 491572983 491573087 491573770 491574118 491574632 491575254 491575789
		491576398 491576801 491577426 491577644 491578148 491578888 491578957 491579212 491579455 491579760`)
)

func inAreas(areas, rest string) (ranges []phoneRange) {
	for area := range strings.FieldsSeq(areas) {
		ranges = append(ranges, phoneRange{area, rest, true})
	}
	return ranges
}

func (pr phoneRange) draw(r *rand.Rand, country string) phone {
	rest := []byte(pr.rest)
	for i, c := range rest {
		if c == '#' {
			rest[i] = byte('0' + r.IntN(10))
		}
	}
	return phone{country, pr.area, string(rest), pr.local}
}

func drawPhone(r *rand.Rand, locale string) Detail {
	switch locale {
	case britain:
		p := britishRanges[r.IntN(len(britishRanges))].draw(r, "44")
		return Detail{Kind: Phone, Text: "0" + p.area + " " + p.rest, value: p}
	case australia:
		p := australianRanges[r.IntN(len(australianRanges))].draw(r, "61")
		return Detail{Kind: Phone, Text: "(0" + p.area + ") " + p.rest, value: p}
	}
	area, line := usAreaCodes[r.IntN(len(usAreaCodes))], "0"+strconv.Itoa(100+r.IntN(100))
	return Detail{Kind: Phone, Text: "(" + area + ") 555-" + line, value: phone{"1", area, "555 " + line, true}}
}

func (p phone) reserved() bool {
	national := p.national()
	fits := func(shape string) bool {
		shape = strings.ReplaceAll(shape, " ", "")
		return len(shape) == len(national) && strings.HasPrefix(national, strings.TrimRight(shape, "#"))
	}
	inRange := func(pr phoneRange) bool { return fits(pr.area+pr.rest) || pr.local && fits(pr.rest) }
	switch p.country {
	case "1":
		return strings.HasPrefix(p.rest, "555 01")
	case "44":
		return slices.ContainsFunc(britishRanges, inRange) || fits(otherReserved[0])
	case "61":
		return slices.ContainsFunc(australianRanges, inRange) || slices.Contains(otherReserved, national)
	case "":
		return fits("55501##") || slices.ContainsFunc(britishRanges, inRange) ||
			slices.ContainsFunc(australianRanges, inRange) || slices.ContainsFunc(otherReserved, fits)
	}
	return false
}
