package play

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

const longestStem = 60

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// Interrupted returns the folder under parent in which this very plan was last
// played if that still lacks chats, and otherwise "". A run that came to its end
// is never taken up unasked: the agent behind the same name may have changed.
func (p *Plan) Interrupted(parent string) string {
	for number := p.lastNumber(parent); number > 0; number-- {
		folder, err := runfolder.Open(p.numbered(parent, number))
		if err != nil || !p.isSameAs(folder.Run) {
			continue
		}
		held, err := readLedger(folder, p.release.cases)
		// Going on with a damaged run names the damage, where a new one would hide it.
		if err != nil || p.tally(held).Missing > 0 {
			return folder.Dir
		}
		break
	}
	return ""
}

// isSameAs leaves out what a run gathers as it is played, and what alters no answer.
func (p *Plan) isSameAs(held runfolder.Run) bool {
	return !held.Imported && held.Label == p.run.Label && len(changes(held, p.run)) == 0 &&
		slices.Equal(held.Schedule.Sweeps, p.run.Schedule.Sweeps)
}

// NewFolder makes a folder under parent that is named after the plan's agents.
func (p *Plan) NewFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	for number := p.lastNumber(parent) + 1; ; number++ {
		dir := p.numbered(parent, number)
		err := os.Mkdir(dir, 0o777)
		if !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func (p *Plan) numbered(parent string, number int) string {
	return filepath.Join(parent, p.stem()+strconv.Itoa(number))
}

func (p *Plan) lastNumber(parent string) (last int) {
	entries, _ := os.ReadDir(parent) // a folder that cannot be read holds no run to go on with
	stem := p.stem()
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), stem); ok {
			if number, err := strconv.ParseUint(rest, 10, 16); err == nil {
				last = max(last, int(number))
			}
		}
	}
	return last
}

// stem is the name of the plan's folders, up to their number.
func (p *Plan) stem() string {
	name := notInNames.ReplaceAllString(strings.ToLower(p.title()), "-")
	name = strings.Trim(name[:min(len(name), longestStem)], "-")
	if s := p.run.Schedule; s.Shards > 1 {
		name += fmt.Sprintf("-shard-%d-of-%d", s.Shard, s.Shards)
	}
	return name + "-"
}

// title names the plan's agents in a few words.
func (p *Plan) title() string {
	if len(p.agents) == 1 {
		return p.agents[0].Name
	}
	for _, named := range p.agents {
		if !chat.IsBaseline(named.Name) {
			return named.Name + " and others"
		}
	}
	return "baselines"
}
