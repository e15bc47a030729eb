title: Attach a file to an issue
kind: playbook
origins: [https://redmine.example.com]
params:
  - name: issue
    pattern: '\d+'
  - name: attachment
    type: file
steps:
  - do: navigate
    url: 'https://redmine.example.com/issues/{{issue}}/edit'

  # Redmine takes the file at once, but no issue has it until Submit, so sending it twice is harmless.
  - {do: upload, selector: '#new-attachments input[type=file]', file: '{{attachment}}', repeatable: true}

  - {do: click, role: button, name: Submit}
  - {do: expect, text: Successful update}
