package fold

import (
	"regexp"
	"sync"
)

// A group's cases come one after another and share their patterns, so a small cache is enough.
const cachedPatterns = 512

var compile = Cached(cachedPatterns, regexp.Compile)

// Compile compiles a pattern, or takes it from a cache. It is safe for concurrent use.
func Compile(pattern string) (*regexp.Regexp, error) { return compile(pattern) }

// Match reports whether a pattern matches anywhere in folded text.
func Match(pattern, folded string) (bool, error) {
	re, err := Compile(pattern)
	return err == nil && re.MatchString(folded), err
}

// Cached remembers up to size results of a function, and starts again when it is full.
func Cached[K comparable, V any](size int, compute func(K) (V, error)) func(K) (V, error) {
	var mu sync.Mutex
	results := map[K]func() (V, error){}
	return func(key K) (V, error) {
		mu.Lock()
		result := results[key]
		if result == nil {
			if len(results) >= size {
				clear(results)
			}
			result = sync.OnceValues(func() (V, error) { return compute(key) })
			results[key] = result
		}
		mu.Unlock()
		return result()
	}
}
