//go:build real

package realapps

import "time"

var issueSubjects = []string{
	"Replace the lobby's door closer",
	`Relabel "Room 4" as "Quiet room"`,
	"Heizkörper im Büro entlüften",
	"会議室のプロジェクターを交換する",
	"Order 2,5 m of cable duct",
	"Fix <script> on the visitor screen & restart it",
	"Follow up #1",
	"Badge was not created",
	"50% of the lights in car park B flicker",
	"Заменить фильтры в кондиционерах",
}

// seededIssue is the number of the issue that is there from the start.
const seededIssue = "1"

func daysFromNow(days int) string {
	return time.Now().AddDate(0, 0, days).Format(time.DateOnly)
}

func issueJob() *jobKind {
	return &jobKind{
		route: "issue",
		params: func(n int) map[string]string {
			return map[string]string{
				"subject":  nth(n, issueSubjects...),
				"tracker":  nth(n, "Support", "Feature", "Bug"),
				"priority": nth(n, "High", "Low", "Normal", "Urgent"),
				"hours":    nth(n, "2.50", "0.25", "120.00"),
				"assignee": nth(n, colleagueName, employeeName),
				"due":      daysFromNow(2 + 5*n),
			}
		},
		recordsSQL: `select '#' || i.id as issue, i.subject, t.name as tracker, p.name as priority,
				printf('%.2f', i.estimated_hours) as hours, i.due_date as due,
				assignee.firstname || ' ' || assignee.lastname as assignee, author.login as user
			from issues i
			left join trackers t on t.id = i.tracker_id
			left join enumerations p on p.id = i.priority_id
			left join users assignee on assignee.id = i.assigned_to_id
			left join users author on author.id = i.author_id
			order by i.id`,
	}
}

func timeJob() *jobKind {
	return &jobKind{
		route: "time",
		params: func(n int) map[string]string {
			return map[string]string{
				"issue":    seededIssue,
				"date":     daysFromNow(-1 - n),
				"hours":    nth(n, "1.75", "8.00", "0.50"),
				"activity": nth(n, "Development", "Design"),
				"comment":  nth(n, "Waited for the engineer", "", "Seile geprüft & geölt"),
			}
		},
		recordsSQL: `select cast(e.issue_id as text) as issue, e.spent_on as date, printf('%.2f', e.hours) as hours,
				a.name as activity, e.comments as comment, u.login as user
			from time_entries e
			left join enumerations a on a.id = e.activity_id
			left join users u on u.id = e.user_id
			order by e.id`,
	}
}

func updateJob() *jobKind {
	return &jobKind{
		route: "update",
		params: func(n int) map[string]string {
			return map[string]string{
				"issue":  seededIssue,
				"status": nth(n, "In Progress", "Feedback", "Resolved"),
				// In a note, # and @ open lists of suggestions, from which Enter or Tab would choose.
				"note": nth(n, "The engineer has started.", "Same fault as #1\nAsk @omar\n\tbefore Friday", "已修好。 See #1"),
			}
		},
		// Redmine keeps a row for each field that an edit changed, so any other change is one record too many.
		recordsSQL: `select cast(j.journalized_id as text) as issue, s.name as status,
				replace(j.notes, char(13), '') as note, u.login as user
			from journals j
			left join journal_details d on d.journal_id = j.id
			left join issue_statuses s on d.prop_key = 'status_id' and s.id = d.value
			left join users u on u.id = j.user_id
			order by j.id, d.id`,
	}
}
