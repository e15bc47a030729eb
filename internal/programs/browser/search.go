package browser

import (
	"context"
	"slices"
	"strings"
)

// searchedBytes is how much of a page's outline is searched.
const searchedBytes = 2 << 20

// Search returns the lines of the whole page's outline that hold a text, whatever its case, in at most limit bytes.
// Each comes with the lines that it stands under, and with the rest of its row.
func (t *Tab) Search(ctx context.Context, text string, limit int) (Snapshot, error) {
	sought := strings.ToLower(strings.Join(strings.Fields(text), " "))
	found, err := t.outline(ctx, outlineRequest{Limit: searchedBytes, Sought: sought})
	var kept strings.Builder
	for _, line := range matchingLines(slices.Collect(strings.Lines(found.Outline)), sought) {
		if kept.Len()+len(line) > limit {
			found.Partial = true
			break
		}
		kept.WriteString(line)
	}
	found.Outline = kept.String()
	return found, err
}

func matchingLines(lines []string, sought string) (matching []string) {
	// The outline quotes the page's words as JSON does.
	sought = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(sought)
	depth := func(i int) int { return len(lines[i]) - len(strings.TrimLeft(lines[i], " ")) }
	keep := make([]bool, len(lines))
	// above holds the lines that the present one stands under.
	var above []int
	for i, line := range lines {
		for len(above) > 0 && depth(above[len(above)-1]) >= depth(i) {
			above = above[:len(above)-1]
		}
		above = append(above, i)
		if !strings.Contains(strings.ToLower(line), sought) {
			continue
		}
		row := -1
		for _, outer := range above {
			keep[outer] = true
			if strings.HasPrefix(lines[outer][depth(outer):], "row") {
				row = outer
			}
		}
		for next := row + 1; row >= 0 && next < len(lines) && depth(next) > depth(row); next++ {
			keep[next] = true
		}
	}
	for i, line := range lines {
		if keep[i] {
			matching = append(matching, line)
		}
	}
	return matching
}
