title: Open an issue for Facilities
kind: playbook
origins: [https://redmine.example.com]
match:
  - '(?i)^ask (?P<assignee>.+?) to (?P<subject>.+) by (?P<due>\S+)$'
params:
  - name: subject
  - name: assignee
    description: The name that Redmine lists
  - name: due
    pattern: '\d{4}-\d\d-\d\d'
  - name: tracker
    pattern: Bug|Feature|Support
    default: Support
  - name: priority
    pattern: Low|Normal|High|Urgent|Immediate
    default: Normal
  - name: hours
    description: The estimate
    default: '1.00'
steps:
  - do: navigate
    url: https://redmine.example.com/projects/facilities/issues/new
  - {do: type, role: textbox, name: 'Subject *', text: '{{subject}}', repeatable: true}

  # Each tracker has its own fields, so choosing one makes Redmine draw the form again.
  - {do: select, role: combobox, name: 'Tracker *', option: '{{tracker}}', repeatable: true}
  - {do: select, role: combobox, name: 'Priority *', option: '{{priority}}', repeatable: true}
  - {do: type, role: textbox, name: Estimated time, text: '{{hours}}', repeatable: true}
  - {do: type, name: Due date, text: '{{due}}', repeatable: true}
  - {do: select, role: combobox, name: Assignee, option: '{{assignee}}', repeatable: true}

  - {do: click, role: button, name: Create}

  # The notice says "Issue #12 created.", and only a stored issue has a number.
  - {do: read, selector: '#flash_notice a', as: issue}
