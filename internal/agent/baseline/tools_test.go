package baseline

import "testing"

func TestAToolThatTakesAnEmailAddressIsNoLookup(t *testing.T) {
	tools, err := readTools(`[
		{"type": "function", "function": {"name": "find_user_by_email",
			"parameters": {"properties": {"email": {"type": "string"}}, "required": ["email"]}}},
		{"type": "function", "function": {"name": "get_details",
			"parameters": {"properties": {"number": {"type": "string"}}, "required": ["number"]}}}]`)
	if err != nil {
		t.Fatal(err)
	}
	picked, _ := lookupTool(tools, "Which email address do I write to about AB-1?", "")
	if picked.name != "get_details" {
		t.Errorf("picked %q", picked.name)
	}
}
