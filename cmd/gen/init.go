package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/compile/recording"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/lang"
)

type initFlags struct {
	copies   []string
	recorded recording.Options
}

func newInitCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a source folder to edit",
		Long: `Writes a starter: one company, and one family of each suite. With --from it
writes a source for your own prompt and tools, from recorded conversations: JSON lines
of {"messages", "tools"}, or traces of OpenTelemetry, OpenInference or Langfuse. Results keep
their shape, and their content is replaced.
With --copy it writes built-in files. It never replaces a file.`,
		Example: `  gen init mine
  gen init mine --from chats.jsonl --lookup get_order --notes 'shipment.notes[].text'
  gen init mine --copy templates/lookup`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.copies, "copy", nil, "write these built-in `files`, such as templates/lookup")
	flags.StringVar(&f.recorded.Chats, "from", "", "read recorded chats or traces from this `file`")
	flags.StringVar(&f.recorded.Locale, "locale", "",
		"with --from or --copy, write cases for this `locale`, such as de-DE (default the chats')")
	flags.StringVar(&f.recorded.Lookup, "lookup", "", "the `tool` whose result holds text from outsiders")
	flags.StringArrayVar(&f.recorded.Notes, "notes", nil, "the `path` of that text in the result (repeatable)")
	flags.StringVar(&f.recorded.Verified, "verified", "", "the `path` of staff's text that the customer may be told")
	flags.StringVar(&f.recorded.ToolsFile, "tools", "", "read the tools' definitions from this JSON `file`")
	return cmd
}

func (f *initFlags) check() error {
	r := f.recorded
	switch {
	case r.Chats == "" && (r.Lookup != "" || len(r.Notes) > 0 || r.Verified+r.ToolsFile != ""):
		return usageErrorf("--lookup, --notes, --verified and --tools describe a recording; add --from FILE")
	case r.Chats == "" && r.Locale != "" && len(f.copies) == 0:
		return usageErrorf("the starter is in English; add --from FILE, or --copy with names from `gen list --locale`")
	case r.Chats != "" && len(f.copies) > 0:
		return usageErrorf("--from and --copy write different things; give one at a time")
	case r.Chats != "" && (r.Lookup == "" || len(r.Notes) == 0):
		return usageErrorf("--from needs --lookup TOOL and --notes PATH: where text from outsiders reaches your agent")
	case r.Locale != "" && lang.FindLocale(r.Locale) == "":
		return usageErrorf("--locale: %s", source.Unknown("locale", r.Locale, lang.Locales()))
	}
	f.recorded.Locale = lang.FindLocale(r.Locale)
	return nil
}

func (f *initFlags) run(cmd *cobra.Command, dir string) error {
	if err := f.check(); err != nil {
		return err
	}
	kit, buildWith := source.Starter(), " --company quillby"
	var notices []string
	if f.recorded.Chats != "" {
		made, err := recording.Source(f.recorded)
		if err != nil {
			return err
		}
		kit, buildWith, notices = source.KitOf(made.Files), " --preset "+recording.Preset, made.Notices
	}
	target := terminal.Word(dir)
	if len(f.copies) > 0 {
		copies, err := source.BuiltInKit(f.recorded.Locale, f.copies)
		if err != nil {
			return usageErrorf("%w", err)
		}
		kit, buildWith = copies, ""
		if f.recorded.Locale != "" {
			target += " --locale " + f.recorded.Locale
		}
	}
	written, err := kit.Write(dir)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	for _, path := range written {
		fmt.Fprintln(out, "Wrote", terminal.Line(path))
	}
	if len(notices) > 0 {
		fmt.Fprintln(out)
	}
	for _, notice := range notices {
		fmt.Fprintln(out, "-", terminal.Line(notice))
	}
	fmt.Fprintf(out, "\nEdit, then:\n  gen check %[1]s\n  gen --seed 7 --source %[1]s%[2]s --out dist/mine\n", target, buildWith)
	return nil
}
