package demo

import (
	"fmt"
	"io"
	"log"
)

// narrator tells the story, one actor to a line. It is safe for concurrent use.
type narrator struct{ lines *log.Logger }

func newNarrator(out io.Writer) narrator { return narrator{log.New(out, "", 0)} }

func (n narrator) heading(format string, args ...any) {
	n.lines.Print("\n", fmt.Sprintf(format, args...))
}

func (n narrator) say(actor, format string, args ...any) {
	n.lines.Printf("  %-13s %s", actor, fmt.Sprintf(format, args...))
}
