//go:build real

package realapps

import "fmt"

// Each job looks things up as a clerk would, and then changes some records. It is played
// twice on the same data, so what it changes depends on the round.

func dokuWikiMoves(round int) []move {
	return []move{
		goTo("/doku.php"),
		clickOn(`link "Crane checks"`),
		clickOn(`link "Gate hours"`),
		typeIn(`(?:textbox|searchbox) "(?:\[F\]|Search)`, "ropes"),
		pressKey("Enter"),
		clickOn(`link "Sitemap`),
		clickOn(`link "Recent Changes`),
		clickOn(`link "Media Manager`),
		goTo("/doku.php?id=yard:gates"),
		clickOn(`link "Old revisions`),
		clickOn(`link "Backlinks`),
		goTo("/doku.php?id=yard:gates"),
		clickOn(`link "Edit this page`),
		typeIn(`textbox \[`, fmt.Sprintf("The north gate opens at %d.", round+7)),
		typeIn(`textbox "Edit summary`, "Winter hours"),
		clickOn(`checkbox "Minor Changes`),
		clickOn(`button "Preview`),
		writing(clickOn(`button "Save`)),
		clickOn(`link "Old revisions`),
	}
}

func roundcubeMoves(round int) []move {
	return []move{
		goTo("/?_task=mail"),
		typeIn(`textbox "Search terms`, "crane"),
		pressKey("Enter"),
		clickOn(`link "Crane service`),
		goTo("/?_task=mail"),
		clickOn(`button "Refresh`),
		clickOn(`link "Drafts`),
		clickOn(`link "Inbox`),
		clickOn(`link "` + nth(round, "Fuel prices", "Night shift")),
		clickOn(`button "Mark`),
		writing(clickOn(`button "As flagged`)),
		clickOn(`button "More`),
		clickOn(`button "Move to`),
		writing(clickOn(`(?s:.*)link "Junk`)),
		clickOn(`"Contacts`),
		clickOn(`button "Create`),
		typeIn(`textbox "First Name`, nth(round, "Ines", "Karl")),
		typeIn(`textbox "Last Name`, "Berg"),
		writing(clickOn(`button "Save`)),
		typeIn(`textbox "Search terms`, "Berg"),
		pressKey("Enter"),
		clickOn(`link "Personal Addresses`),
	}
}

func wordPressMoves(round int) []move {
	return []move{
		goTo("/wp-admin/"),
		clickOn(`button "Screen Options`),
		clickOn(`checkbox "Activity`),
		clickOn(`link "Posts"`),
		typeIn(`searchbox "Search Posts`, "report 2"),
		clickOn(`button "Search Posts`),
		clickOn(`link "Drafts`),
		clickOn(`link "All \(`),
		clickOn(`link "Next page`),
		clickOn(`link "Categories"`),
		typeIn(`textbox "Name`, nth(round, "Cranes", "Gates")),
		typeIn(`textbox "Description`, "Notes from the yard"),
		writing(clickOn(`button "Add New Category`)),
		clickOn(`link "Pages"`),
		clickOn(`link "Media"`),
		clickOn(`link "Comments`),
		goTo("/wp-admin/edit.php?post_status=draft"),
		clickOn(`checkbox "Select Yard report`),
		choose(`combobox "Select bulk action`, "Move to Trash"),
		writing(clickOn(`button "Apply`)),
		writing(clickOn(`link "Undo`)),
		goTo("/wp-admin/edit.php?post_status=draft"),
		clickOn(`link "(?:“)?Yard report`),
		pressKey("Escape"), // The first time, this closes the editor's guide.
		typeIn(`"Add title`, nth(round, "Yard report, checked", "Yard report, final")),
		writing(clickOn(`button "Save draft`)),
	}
}

func redmineMoves(round int) []move {
	return []move{
		goTo("/projects"),
		clickOn(`link "Facilities"`),
		clickOn(`link "Activity"`),
		clickOn(`link "Issues"`),
		clickOn(`link "Subject"`),
		clickOn(`link "Service the lifts"`),
		writing(clickOn(`link "` + nth(round, "Watch", "Unwatch") + `"`)),
		clickOn(`link "Edit"`),
		choose(`combobox "Priority`, nth(round, "High", "Low")),
		choose(`combobox "Tracker`, nth(round, "Support", "Feature")),
		writing(clickOn(`button "Submit"`)),
		clickOn(`link "Issues"`),
		clickOn(`link "New issue"`),
		choose(`combobox "Tracker`, "Support"),
		typeIn(`textbox "Subject`, "Paint the railings"),
		typeIn(`textbox "Description`, "Both sides of the quay"),
		clickOn(`link "Preview"`),
		choose(`combobox "Assignee`, colleagueName),
		writing(clickOn(`button "Create"`)),
		clickOn(`link "Gantt"`),
		clickOn(`link "Calendar"`),
		typeIn(`(?:textbox|searchbox|combobox) "Search`, "railings"),
		pressKey("Enter"),
	}
}

func trytonMoves(round int) []move {
	return []move{
		goTo("/#tryton/model/party.party"),
		typeIn(`(?:textbox|searchbox|combobox) "Search`, "North"),
		pressKey("Enter"),
		clickOn(`button "Switch`),
		clickOn(`button "Reload`),
		clickOn(`button "New`),
		typeIn(`textbox "Name`, nth(round, "Quay Chandlers", "Dock Rope")),
		pressKey("Tab"),
		writing(clickOn(`button "Save`)),
		clickOn(`alert\s+button "Close`),
		clickOn(`button "Switch`),
		clickOn(`button "Next`),
		clickOn(`button "Switch`),
		clickOn(`tab "Identifiers`),
		clickOn(`tab "General`),
		typeIn(`combobox "City`, nth(round, "Leith", "Hull")),
		typeIn(`combobox "Postal Code`, nth(round, "EH6", "HU1")),
		writing(clickOn(`button "Save`)),
		clickOn(`cell "Product"`),
	}
}
