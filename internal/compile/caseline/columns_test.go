package caseline

import (
	"reflect"
	"testing"

	"example.com/hearsay/dataset"
)

func TestTheSchemaDescribesEveryFieldInOrder(t *testing.T) {
	columns, fields := Columns(), reflect.VisibleFields(reflect.TypeFor[dataset.Case]())
	if len(columns) != len(fields) {
		t.Fatalf("%d columns for %d fields", len(columns), len(fields))
	}
	for i, field := range fields {
		if c := columns[i]; c.Name != field.Tag.Get("json") || c.Name != field.Tag.Get("parquet")[:len(c.Name)] || c.Description == "" {
			t.Errorf("column %+v does not describe %s", c, field.Name)
		}
	}
}
