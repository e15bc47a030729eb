key: wordpress
title: WordPress
origins: [https://wordpress.example.com]
identity:
  url: https://wordpress.example.com/wp-admin/tools.php
  # The login, unless the person has chosen another name to be shown. Then set that as their account in the app.
  selector: '#wp-admin-bar-my-account > a .display-name'
task_grants: true
ordinary: [/wp-admin/]
reads:
  - path: /wp-admin/admin-ajax.php
    field: action
    pattern: '^(query-attachments|get-attachment|get-comments|get-community-events|get-tagcloud|wp-link-ajax|menu-quick-search|find_posts)$'
  # The layout of the person's own screens, and the release of an editor's lock, are no records.
  - path: /wp-admin/admin-ajax.php
    field: action
    pattern: '^(closed-postboxes|meta-box-order|hidden-columns|wp-remove-post-lock)$'
  # The heartbeat checks locks and the sign-in.
  - {path: /wp-admin/admin-ajax.php, field: action, pattern: '^heartbeat$'}
writes:
  # In the classic editor, the heartbeat also carries the autosave.
  - {path: /wp-admin/admin-ajax.php, field: 'data[wp_autosave][post_id]'}
