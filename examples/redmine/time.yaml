title: Log time on an issue
kind: playbook
origins: [https://redmine.example.com]
params:
  - name: issue
    pattern: '\d+'
  - name: date
    pattern: '\d{4}-\d\d-\d\d'
  - name: hours
  - name: activity
    pattern: Design|Development
  - name: comment
    default: ''
steps:
  - do: navigate
    url: 'https://redmine.example.com/issues/{{issue}}/time_entries/new'
  - {do: type, name: 'Date *', text: '{{date}}', repeatable: true}
  - {do: type, role: textbox, name: 'Hours *', text: '{{hours}}', repeatable: true}
  - {do: type, role: textbox, name: Comment, text: '{{comment}}', repeatable: true}
  - {do: select, role: combobox, name: 'Activity *', option: '{{activity}}', repeatable: true}
  - {do: click, role: button, name: Create}
  - {do: expect, text: Successful creation}
