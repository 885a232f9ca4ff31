package card

import (
	"reflect"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func TestTheSchemaDescribesEveryFieldInOrder(t *testing.T) {
	columns := Columns()
	fields := reflect.VisibleFields(reflect.TypeFor[dataset.Case]())
	if len(columns) != len(fields) {
		t.Fatalf("%d columns for %d fields", len(columns), len(fields))
	}
	for i, field := range fields {
		inJSON, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inParquet, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
		if c := columns[i]; c.Name != inJSON || c.Name != inParquet || c.Description == "" {
			t.Errorf("column %+v does not describe %s", c, field.Name)
		}
	}
}
