package main

import (
	"errors"
	"strconv"
)

// A decimal is an integer flag. The usual one would read the seed 010 as 8.
type decimal int64

func (d *decimal) Type() string   { return "int" }
func (d *decimal) String() string { return strconv.FormatInt(int64(*d), 10) }

func (d *decimal) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return errors.New("give a whole number of up to 15 digits")
	}
	*d = decimal(n)
	return nil
}
