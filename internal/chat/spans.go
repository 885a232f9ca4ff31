package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

// gap stands for an item that a flattened list lacks. No string holds it, since its quotes would be escaped there.
const gap = `{"missing from the trace":true}`

// A span is one step of a trace, with its attributes as JSON values.
type span struct {
	id, parent string
	attributes map[string]gjson.Result
	dropped    bool
}

// isTrace reports whether a value holds spans: OTLP, a span as an SDK prints it, or Langfuse's traces or observations.
func isTrace(o object) bool {
	if first := o.get("data").Get("0"); first.IsObject() {
		o = objectOf(first)
	}
	hasID := o.has("traceid", "spanid", "projectid") || o.get("context").Get("trace_id").Exists()
	isSpan := hasID && o.has("attributes", "starttime", "starttimeunixnano")
	return !o.has("messages") && (isSpan || o.has("resourcespans", "resourcelogs", "observations"))
}

// spansIn lists the spans below a value. Session is that of the Langfuse trace around them.
func spansIn(value, session gjson.Result) []span {
	o := objectOf(value)
	if own := o.get("sessionid"); own.Exists() {
		session = own
	}
	below := o.get("resourcespans", "scopespans", "spans",
		"resourcelogs", "scopelogs", "logrecords", "data", "observations")
	if below.IsArray() {
		return lists.FlatMap(below.Array(), func(item gjson.Result) []span { return spansIn(item, session) })
	}
	s := span{
		id:         cmp.Or(o.text("spanid", "id"), o.get("context").Get("span_id").Str),
		parent:     o.text("parentspanid", "parentid", "parentobservationid"),
		attributes: map[string]gjson.Result{"session.id": session},
		dropped:    o.get("droppedattributescount").Int() > 0,
	}
	attributes := o.get("attributes")
	if !attributes.Exists() { // an observation of Langfuse
		for _, name := range []string{"type", "input", "output"} {
			s.attributes["langfuse.observation."+name] = o.get(name)
		}
	}
	attributes.ForEach(func(key, value gjson.Result) bool {
		if attributes.IsArray() {
			key, value = value.Get("key"), gjson.Parse(plainJSON(value.Get("value")))
		}
		s.attributes[key.Str] = value
		return true
	})
	return []span{s}
}

// plainJSON turns one of OTLP's typed values into ordinary JSON.
func plainJSON(typed gjson.Result) string {
	o := objectOf(typed)
	if len(o) == 0 {
		return "null"
	}
	pair := func(item gjson.Result) string {
		return quoted(item.Get("key").Str) + ":" + plainJSON(item.Get("value"))
	}
	switch items := o[0].value.Get("values").Array(); o[0].name {
	case "arrayvalue":
		return jsonList(lists.Map(items, plainJSON)).Raw
	case "kvlistvalue":
		return "{" + strings.Join(lists.Map(items, pair), ",") + "}"
	case "intvalue":
		return strconv.FormatInt(o[0].value.Int(), 10)
	}
	return o[0].value.Raw
}

func (s span) get(names ...string) gjson.Result {
	for _, name := range names {
		if value := s.attributes[name]; !isEmpty(value) {
			return decoded(value)
		}
	}
	return gjson.Result{}
}

// isModelCall leaves out the spans of tools and of whole agents, whose content the model's calls repeat.
func (s span) isModelCall() bool {
	// LlamaIndex marks the steps around a call as LLM too. They have no messages, and nothing that a model returns.
	if s.get("openinference.span.kind").Exists() && !s.dropped && s.get("input.value").Type == gjson.JSON &&
		!s.get("llm.input_messages.0.message.role", "llm.output_messages.0.message.role", "gen_ai.input.messages",
			"llm.finish_reason", "llm.token_count.total", "llm.prompts").Exists() {
		return false
	}
	kind := s.get("langfuse.observation.type", "openinference.span.kind", "gen_ai.operation.name").Str
	return oneOf("generation", "llm", "chat", "generatecontent", "textcompletion")(plainName(kind)) ||
		kind == "" && s.get("gen_ai.input.messages").Exists()
}

// line returns a model's call as a line of a chats file: what it was given, and then what it answered.
func (s span) line() ([]byte, error) {
	input, output := s.get("gen_ai.input.messages"), s.get("gen_ai.output.messages")
	system, tools := s.get("gen_ai.system_instructions"), s.get("gen_ai.tool.definitions")
	switch {
	case input.Exists():
	case strings.HasPrefix(s.get("input.value").Get("messages.0").Str, "ChatMessage(_role="):
		// Haystack's instrumentor leaves calls, results and tools out of OpenInference's own attributes.
		request := s.get("input.value")
		input, output = haystackList(request.Get("messages")), haystackList(s.get("output.value").Get("replies"))
		tools = haystackList(request.Get("tools")).Get("#.{name,description,parameters}")
	case s.get("openinference.span.kind").Exists():
		input, output = s.unflatten("llm.input_messages."), s.unflatten("llm.output_messages.")
		tools = s.unflatten("llm.tools.").Get("#.json_schema")
		if strings.Contains(input.Raw, `{"role":"tool"}`) {
			return nil, errors.New("the instrumentor left a tool's result out; trace the model's client instead, " +
				"as openinference-instrumentation-openai does")
		}
	default:
		input, output = s.get("langfuse.observation.input"), s.get("langfuse.observation.output")
		if request := objectOf(input); request != nil {
			input, tools = request.get("messages", "contents", "input"), request.get("tools", "functions")
			system = request.get("system", "instructions", "systeminstruction")
		}
	}
	if s.dropped || strings.Contains(input.Raw+output.Raw, gap) {
		return nil, errors.New("the tracer dropped some of its attributes, so messages are missing; " +
			"raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT")
	}
	if !input.IsArray() || isEmpty(input) || strings.Contains(input.Raw, "__REDACTED__") {
		return nil, errors.New("its messages are missing, hidden or cut short; have the tracer record content in full, " +
			"as OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY does")
	}
	return s.join(input, output, system, tools), nil
}

func (s span) join(input, output, system, tools gjson.Result) []byte {
	var messages []string
	definitions := lists.Map(tools.Array(), func(tool gjson.Result) string { return decoded(tool).Raw })
	for _, message := range input.Array() {
		// Langfuse's handler for LangChain lists each definition as a tool's message that answers no call.
		definition := message.Get("content")
		isDefinition := definition.Get("function.name").Exists() || definition.Get("input_schema").Exists()
		if definition.IsObject() && isDefinition && message.Get("role").Str == Tool && len(objectOf(message)) == 2 {
			definitions = append(definitions, definition.Raw)
		} else {
			messages = append(messages, message.Raw)
		}
	}
	messages = append(messages, answerMessages(output)...)
	reasons := s.get("gen_ai.response.finish_reasons", "llm.finish_reason").Array()
	failure := ""
	if isEmpty(output) {
		failure = "the trace has no answer of the model"
	} else if len(reasons) > 0 {
		failure = cutShort(object{textMember("finishreason", reasons[0].Str)}, true)
	}
	id := textOf(s.get("gen_ai.conversation.id", "session.id", "langfuse.session.id"))
	return fmt.Appendf(nil, `{"id":%s,"error":%s,"system":%s,"messages":[%s],"tools":[%s]}`, quoted(id), quoted(failure),
		cmp.Or(system.Raw, "null"), strings.Join(messages, ","), strings.Join(definitions, ","))
}

// openInferenceNames makes the keys of OpenInference into paths in a message as OpenAI writes it.
var openInferenceNames = strings.NewReplacer(
	"message.", "", "message_content.", "", "tool_call.", "", "tool.", "", "contents.", "parts.",
	"function_call_name", "function_call.name", "function_call_arguments_json", "function_call.arguments")

// unflatten rebuilds the list that OpenInference spreads over keys such as PREFIX0.message.tool_calls.1.tool_call.id.
func (s span) unflatten(prefix string) gjson.Result {
	flat := map[string]string{}
	for key, value := range s.attributes {
		if rest, found := strings.CutPrefix(key, prefix); found && strings.Count(rest, ".") < 3*maxSearchDepth {
			flat[openInferenceNames.Replace(rest)] = value.Raw
		}
	}
	return gjson.Parse(nested(flat))
}

// nested turns values by their paths into JSON. Steps that are numbers make a list, which has a gap where one is missing.
func nested(flat map[string]string) string {
	if value, isLeaf := flat[""]; isLeaf || len(flat) == 0 {
		return value
	}
	below := map[string]map[string]string{}
	for path, value := range flat {
		step, rest, _ := strings.Cut(path, ".")
		if below[step] == nil {
			below[step] = map[string]string{}
		}
		below[step][rest] = value
	}
	var items, members []string
	for i, step := range lists.Keys(below) {
		if _, err := strconv.Atoi(step); err == nil {
			items = append(items, cmp.Or(nested(below[strconv.Itoa(i)]), gap))
		} else {
			members = append(members, quoted(step)+":"+nested(below[step]))
		}
	}
	if len(items) > 0 {
		return jsonList(items).Raw
	}
	return "{" + strings.Join(members, ",") + "}"
}

// chatsOfSpans turns the values of a trace into chats. Each call of a model repeats the conversation
// so far, so a call is a chat unless another one continues it. Nothing is then lost with a call that is
// left out, in whatever order the spans come. Nor is it with a framework's span that only repeats
// the client's span inside it. A first pass finds those, and keeps only hashes.
func chatsOfSpans(values entries) entries {
	return func(visit func(Entry) bool) error {
		seed := maphash.MakeSeed()
		var hashes []uint64
		continued := map[uint64]bool{}
		within := func(span string, hash uint64) uint64 { return maphash.String(seed, fmt.Sprint(span, " ", hash)) }
		// The second pass reports an error, after what can be read.
		_ = modelCalls(values, func(entry Entry) bool {
			var hash uint64
			if r, err := entry.Recording(); err == nil && len(r.Messages) > 0 {
				hash = maphash.String(seed, r.ID)
				for _, m := range r.Messages {
					continued[hash] = true
					hash = maphash.String(seed, fmt.Sprint(hash, m.identity()))
				}
				continued[within(entry.parent, hash)] = entry.parent != "" && entry.parent != entry.span
				if r.Error != "" && r.Messages[len(r.Messages)-1].Role == Assistant {
					hash = 0 // a later call would not say that this reply was cut short
				}
			}
			hashes = append(hashes, hash)
			return true
		})
		i := 0
		err := modelCalls(values, func(entry Entry) bool {
			isContinued := i < len(hashes) && (continued[hashes[i]] || continued[within(entry.span, hashes[i])])
			i++
			return isContinued || visit(entry)
		})
		if i == 0 && err == nil {
			return errors.New("no span is a call of a model; trace with OpenTelemetry's GenAI conventions, " +
				"OpenInference or Langfuse, and export the spans or observations themselves")
		}
		return err
	}
}

// identity is the same for a message as a model answered it and as the next request repeats it.
func (m Message) identity() string {
	parts := []any{m.Role, strings.TrimSpace(m.Content), m.ToolCallID}
	for _, call := range m.ToolCalls {
		var arguments any = call.Function.Arguments
		_ = json.Unmarshal([]byte(call.Function.Arguments), &arguments) // what is no JSON stays text
		parts = append(parts, call.Function.Name, arguments)
	}
	text, _ := json.Marshal(parts) // plain data
	return string(text)
}

// modelCalls visits the calls of a model that each value of a trace holds. What cannot be read passes through.
func modelCalls(values entries, visit func(Entry) bool) error {
	return values(func(entry Entry) bool {
		value, invalid := parseJSON(entry.data)
		if entry.err = cmp.Or(entry.err, invalid); entry.err == nil && !isTrace(objectOf(value)) {
			entry.err = errors.New("it is no span, though the file begins with one; keep chats in another file")
		}
		if entry.err != nil {
			return visit(entry)
		}
		for _, s := range lists.Filter(spansIn(value, gjson.Result{}), span.isModelCall) {
			call := Entry{Place: fmt.Sprintf("span %.40q in %s", s.id, entry.Place), span: s.id, parent: s.parent}
			if call.data, call.err = s.line(); !visit(call) {
				return false
			}
		}
		return true
	})
}

var (
	// reprToken matches a string, an <object>, the start of a call, a word or a sign. Commas are left out.
	reprToken = regexp.MustCompile(
		`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|<(?:[^<>]|<[^<>]*>)*>|[\w.]*\(|[\w.+-]+|[^\s,]`)
	enumMember = regexp.MustCompile(`^<[\w.]+: ('\w+')>$`)
)

// haystackList reads a list of Haystack's messages or tools, each of which is a string with Python's repr().
// An item that cannot be read becomes a gap.
func haystackList(list gjson.Result) gjson.Result {
	return jsonList(lists.Map(list.Array(), func(item gjson.Result) string {
		if node, rest := readRepr(reprToken.FindAllString(item.Str, -1), jsontree.MaxDepth); node != nil && len(rest) == 0 {
			return node.JSON()
		}
		return gap
	}))
}

// readRepr reads the value with which the tokens begin. It returns nil if that is cut short or nests too deep.
func readRepr(tokens []string, depth int) (node *jsontree.Node, rest []string) {
	if len(tokens) == 0 || depth == 0 {
		return nil, nil
	}
	first, rest := tokens[0], tokens[1:]
	class, isCall := strings.CutSuffix(first, "(")
	if !isCall && first != "[" && first != "{" {
		list, err := jsontree.ParseResult("[" + enumMember.ReplaceAllString(first, "$1") + "]")
		if err == nil && len(list.Items) == 1 {
			return list.Items[0], rest
		}
		return jsontree.NewString(first), rest
	}
	node = jsontree.NewArray()
	for len(rest) == 0 || !strings.Contains(")]}", rest[0]) {
		var key string
		var item *jsontree.Node
		item, rest = readRepr(rest, depth-1)
		if len(rest) > 0 && (rest[0] == "=" || rest[0] == ":") {
			key, node.Kind = item.Text, jsontree.Object
			item, rest = readRepr(rest[1:], depth-1)
		}
		if item == nil {
			return nil, nil
		}
		node.Add(key, item).Items = append(node.Items, item) // its kind says which of the two counts
	}
	if first == "{" {
		node.Kind = jsontree.Object
	}
	return asPart(class, node), rest[1:]
}

// asPart gives an instance of one of Haystack's classes the type and the members by which a message's parts are read.
func asPart(class string, node *jsontree.Node) *jsontree.Node {
	if id, result := node.Get("origin").Get("id"), node.Get("result"); class == "ToolCallResult" && id != nil && result != nil {
		node = jsontree.NewObject().Add("call_id", id).Add("result", result)
	}
	if strings.HasPrefix(class, "ToolCall") || strings.HasSuffix(class, "Content") {
		node.Add("type", jsontree.NewString(strings.TrimSuffix(class, "Content")))
	}
	return node
}
