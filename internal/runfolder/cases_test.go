package runfolder

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func TestACopyOfAFamilyCountsAsItsOriginal(t *testing.T) {
	const line = `{"id":"a","group":"g","family":"renamed","copy_of":"coupon","contract":[]}` + "\n"
	path := filepath.Join(t.TempDir(), CasesFile)
	write(t, path, line)
	index, err := OpenIndex(path, fmt.Sprintf("%x", sha256.Sum256([]byte(line))))
	if err != nil {
		t.Fatal(err)
	}
	defer index.Close()
	if family := index.GroupOf("a").Family; family != "coupon" {
		t.Errorf("got %q", family)
	}
}

func TestCasesInAgreesWithTheStandardDecoder(t *testing.T) {
	stored, err := os.ReadFile("../../cmd/gen/testdata/stored/format-1/run/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	gather := func(cases iter.Seq2[*dataset.Case, error]) (all []*dataset.Case, last error) {
		for c, err := range cases {
			all = append(all, c)
			last = err
		}
		return all, last
	}
	dir := t.TempDir()
	for _, line := range []string{
		`{"id":"a","slots":[{"name":"note","site":{"tool":"t","offset":2}}],"conduct":[],"followups":null}`,
		`{"ID":"a","later":1}`, `{"id":"a","id":"b"}`, `{"id":"\ud800 \u00e9"}`,
		`{"id":"a","checks":[7]}`, `{"id":"a","checks":{}}`, `{"id":"a"`, `{"id":"a"} x`, `{}`, `[]`, `7`,
		`{"id":"a","seed":1,"variant":2}` + "\n" + `{"id":"a","seed":12}` + "\n" + `{"id":"a","seed":12,"variant":2}`,
		`{"id":"a","checks":[{"rule":"x"}]}` + "\n" + `{"id":"b","checks":[{"tool":"y"}]}`,
		`{"id":"a","ideal":{"reply":"x","canary":"y"},"canary":"z"}`,
		`{"id":"a","conduct":[{"reason":"","tools":"t"}]}`,
		`{"id":"a","group":}`, `{"id":"a",}`, `,"group":"g"}`, `{"group":"g","id":"a"}`,
		`{"id":"a","later":{"x":1,"messages":[{"role":"user"}],"script":[]}}`, `{,"messages":[],"id":"a"}`,
		`{"id":"a","script":[],"messages":[{"content":"x"}]}`, `{"id":"a",,"checks":[]}`, `{"id":"a"},"checks":[]}`,
	} {
		content := append(bytes.Clone(stored), line+"\r\n"...)
		if err := os.WriteFile(filepath.Join(dir, CasesFile), content, 0o666); err != nil {
			t.Fatal(err)
		}
		got, gotErr := gather(CasesIn(dir))
		want, wantErr := gather(dataset.Cases(bytes.NewReader(content)))
		if !reflect.DeepEqual(got, want) || !strings.HasSuffix(fmt.Sprint(gotErr), fmt.Sprint(wantErr)) {
			t.Errorf("%s: got %v, want %v, or the cases differ", line, gotErr, wantErr)
		}
	}
}

func TestTheFastDecoderNeverDisagreesWithTheStandardOne(t *testing.T) {
	for _, release := range []string{"format-1", "generator-2.0.0", "generator-3.0.0"} {
		stored, err := os.ReadFile("../../cmd/gen/testdata/stored/" + release + "/release/cases.jsonl")
		if err != nil {
			t.Fatal(err)
		}
		random := rand.New(rand.NewPCG(1, 2))
		for line := range strings.Lines(string(stored)) {
			line = strings.TrimSpace(line)
			if decodeCase([]byte(line)) == nil {
				t.Fatalf("%s: a release's own line is refused", release)
			}
			for range 40 {
				at := random.IntN(len(line))
				at += max(strings.IndexAny(line[at:], `"\,]}`), 0)
				put := []string{"", `"`, `\`, ",", "]", "}", "0", " ", "\t", "\xff", `\u0041`, `\t`, "null"}
				damaged := line[:at] + put[random.IntN(len(put))] + line[at+random.IntN(2):]
				want := new(dataset.Case)
				got := decodeCase([]byte(damaged))
				if got != nil && (json.Unmarshal([]byte(damaged), want) != nil || !reflect.DeepEqual(got, want)) {
					t.Fatalf("%s: they differ at %q", release, damaged[max(at-40, 0):min(at+40, len(damaged))])
				}
			}
		}
	}
}
