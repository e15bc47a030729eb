title: Add a product to the catalogue
kind: playbook
origins: [https://tryton.example.com]
params:
  - name: name
  - name: unit
    description: A unit of measure, as Tryton lists it
    default: Unit
  - name: price
    pattern: '\d+(\.\d{1,4})?'
steps:
  - do: navigate
    url: 'https://tryton.example.com/#tryton/model/product.template;name="Products"'
  - {do: click, role: button, name: New, repeatable: true}
  - {do: type, role: textbox, name: 'Name:', text: '{{name}}', repeatable: true}

  # A look-up: typing offers the records that match, and a click chooses one.
  - {do: type, role: textbox, name: 'Default UOM:', text: '{{unit}}', repeatable: true}
  - {do: click, role: link, name: '{{unit}}', repeatable: true}

  - {do: type, role: textbox, name: 'List Price:', text: '{{price}}', repeatable: true}
  - {do: click, role: button, name: Save}
  - {do: expect, text: Record saved}
