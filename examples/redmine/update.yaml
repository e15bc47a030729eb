title: Change an issue's status, with a note
kind: playbook
origins: [https://redmine.example.com]
params:
  - name: issue
    pattern: '\d+'
  - name: status
    description: As Redmine lists it
  - name: note
steps:
  - do: navigate
    url: 'https://redmine.example.com/issues/{{issue}}/edit'

  # The note has no label, and is typed first: it must outlast the redraw that a new status causes.
  - {do: type, selector: '#issue_notes', text: '{{note}}', repeatable: true}
  - {do: select, role: combobox, name: 'Status *', option: '{{status}}', repeatable: true}

  - {do: click, role: button, name: Submit}
  - {do: expect, text: Successful update}
