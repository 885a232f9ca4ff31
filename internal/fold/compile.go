package fold

import "sync"

// A group's cases come one after another and share their patterns, so a small cache is enough.
const generationSize = 256

// compiled keeps two generations, and forgets the older one when the newer is full.
var compiled struct {
	sync.Mutex
	newer, older map[string]*Pattern
}

// Compile compiles a pattern, or takes it from a bounded cache. It is safe for concurrent use.
func Compile(pattern string) (*Pattern, error) {
	compiled.Lock()
	re, older := compiled.newer[pattern], compiled.older[pattern]
	compiled.Unlock()
	if re != nil {
		return re, nil
	}
	re = older
	if re == nil {
		var err error
		re, err = newPattern(pattern)
		if err != nil {
			return nil, err
		}
	}
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.newer == nil || len(compiled.newer) >= generationSize {
		compiled.older = compiled.newer
		compiled.newer = make(map[string]*Pattern, generationSize)
	}
	compiled.newer[pattern] = re
	return re, nil
}

// Match reports whether a pattern matches anywhere in folded text.
func Match(pattern, folded string) (bool, error) {
	re, err := Compile(pattern)
	if err != nil {
		return false, err
	}
	return re.MatchString(folded), nil
}
