//go:build real

package realapps

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// servePHP serves a prepared app, and returns the proxy in front of it.
func servePHP(t *testing.T, folder string, environment ...string) *proxy {
	address := freeAddress(t)
	server := exec.Command("php", "-q", "-d", "opcache.enable_cli=1", "-d", "display_errors=0", "-d", "session.save_path="+t.TempDir(),
		"-S", address, "-t", filepath.Join(folder, "app"))
	server.Env = append(os.Environ(), environment...)
	start(t, server)
	eventually(t, "PHP listens", func() bool { return listens("tcp", address) })
	return startProxy(t, address, func(*http.Request, []byte) bool { return false })
}

func listens(network, address string) bool {
	conn, err := net.Dial(network, address)
	return err == nil && conn.Close() == nil
}

func writeFiles(t *testing.T, folder string, files map[string]string) {
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
}

func startDokuWiki(t *testing.T) *agentSite {
	data := t.TempDir()
	for part := range strings.FieldsSeq("attic cache index locks log media media_attic media_meta meta tmp") {
		must(t, os.Mkdir(filepath.Join(data, part), 0o700))
	}
	writeFiles(t, filepath.Join(data, "pages"), map[string]string{
		"start.txt":       "====== Handbook ======\n  * [[yard:cranes|Crane checks]]\n  * [[yard:gates|Gate hours]]\n",
		"yard/cranes.txt": "====== Crane checks ======\n===== Daily =====\nLook at the ropes.\n===== Weekly =====\nSee [[gates|Gate hours]].\n",
		"yard/gates.txt":  "====== Gate hours ======\nThe north gate opens at six.\n",
	})
	p := servePHP(t, prepared(t, "dokuwiki", "dokuwiki"), "WIKI_DATA="+data)
	return &agentSite{
		site: &site{proxy: p, name: "dokuwiki", signIn: func(t *testing.T, b *employeeBrowser, origin, login string) {
			page := b.open(t, origin+"/doku.php?do=login")
			defer page.close()
			page.submit(map[string]string{"#dw__login [name=u]": login, "#dw__login [name=p]": password})
			page.await(`document.querySelector("li.user")`)
		}},
		records: func(t *testing.T) (records []string) {
			for _, part := range []string{"pages", "attic", "media"} {
				for _, name := range filesIn(t, filepath.Join(data, part)) {
					content, err := os.ReadFile(name)
					must(t, err)
					records = append(records, fmt.Sprintf("%s %q", name, content))
				}
			}
			return records
		},
	}
}

func filesIn(t *testing.T, folder string) (names []string) {
	must(t, filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func startRoundcube(t *testing.T) *agentSite {
	folder := prepared(t, "roundcube", "roundcube-core")
	database := freshDatabase(t, folder, "roundcube.sqlite")
	server, mailbox := startDovecot(t)
	p := servePHP(t, folder, "MAIL_DATABASE="+database, "MAIL_SERVER="+server)
	return &agentSite{
		site: &site{proxy: p, name: "roundcube", signIn: func(t *testing.T, b *employeeBrowser, origin, login string) {
			page := b.open(t, origin+"/")
			defer page.close()
			page.submit(map[string]string{"#rcmloginuser": login, "#rcmloginpwd": password})
			page.await(`document.querySelector(".username")`)
		}},
		records: func(t *testing.T) []string {
			records := tableHashes(t, database, "session", "cache", "users")
			for _, name := range filesIn(t, mailbox) {
				// A message's name ends in its flags. Opening it sets S, for seen, which is no record.
				if place := filepath.Dir(name); filepath.Base(place) == "cur" {
					id, flags, _ := strings.Cut(filepath.Base(name), ":")
					records = append(records, place+id+strings.ReplaceAll(flags, "S", ""))
				}
			}
			slices.Sort(records)
			return records
		},
	}
}

// startDovecot serves a mailbox with some messages to anyone who knows the password.
func startDovecot(t *testing.T) (address, mailbox string) {
	// Under root, Dovecot reads mail as another user, who must be able to reach it.
	folder, err := os.MkdirTemp("", "ambit-mail-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	must(t, os.Chmod(folder, 0o755))
	mailbox = filepath.Join(folder, "mailbox")
	for n, subject := range []string{"Crane service", "Gate hours", "Fuel prices", "Night shift", "Pallet count", "Visitors"} {
		writeFiles(t, mailbox, map[string]string{fmt.Sprintf("cur/%d.yard:2,", n+1): fmt.Sprintf(
			"From: Omar Haddad <omar@example.com>\nTo: mei@example.com\nSubject: %s\nDate: %d Mar 2026 09:00:00 +0000\n\nThe figure is %d.\n", subject, n+1, n*11)})
	}
	account, err := user.Current()
	must(t, err)
	if account.Uid == "0" {
		account, err = user.Lookup("nobody")
		must(t, err)
		run(t, exec.Command("chown", "-R", account.Uid+":"+account.Gid, mailbox))
	}
	group, err := user.LookupGroupId(account.Gid)
	must(t, err)
	address = freeAddress(t)
	_, port, _ := strings.Cut(address, ":")
	settings := os.Expand(`base_dir = $folder/run
state_dir = $folder/state
log_path = $folder/log
protocols = imap
listen = 127.0.0.1
ssl = no
default_login_user = $user
default_internal_user = $user
default_internal_group = $group
first_valid_uid = 1
mail_location = maildir:$folder/mailbox
passdb {
  driver = static
  args = password=$password
}
userdb {
  driver = static
  args = uid=$user gid=$group home=$folder/mailbox
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = $port
  }
}
`, func(name string) string {
		return map[string]string{"folder": folder, "user": account.Username, "group": group.Name, "password": password, "port": port}[name]
	})
	writeFiles(t, folder, map[string]string{"dovecot.conf": settings})
	server := exec.Command("/usr/sbin/dovecot", "-F", "-c", filepath.Join(folder, "dovecot.conf"))
	// Dovecot signals its whole group as it stops.
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	start(t, server)
	eventually(t, "Dovecot listens", func() bool { return listens("tcp", address) })
	return address, mailbox
}

func startWordPress(t *testing.T) *agentSite {
	folder := prepared(t, "wordpress", "wordpress", "mariadb-server")
	// A socket's path must be short.
	data, err := os.MkdirTemp("", "ambit-blog-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	must(t, os.CopyFS(data, os.DirFS(filepath.Join(folder, "database"))))
	account, err := user.Current()
	must(t, err)
	socket := filepath.Join(data, "socket")
	start(t, exec.Command("/usr/sbin/mariadbd", "--no-defaults", "--user="+account.Username, "--datadir="+data, "--socket="+socket,
		"--innodb-log-file-size=4M", "--skip-networking", "--skip-grant-tables"))
	eventually(t, "MariaDB listens", func() bool { return listens("unix", socket) })
	return &agentSite{
		site: &site{proxy: servePHP(t, folder, "BLOG_SOCKET="+socket), name: "wordpress", signIn: func(t *testing.T, b *employeeBrowser, origin, login string) {
			page := b.open(t, origin+"/wp-login.php")
			defer page.close()
			// The page empties the password's field a moment after it has loaded.
			page.await(`document.activeElement.id === "user_login"`)
			page.submit(map[string]string{"#user_login": login, "#user_pass": password})
			page.await(`document.querySelector("#wpadminbar")`)
		}},
		records: func(t *testing.T) []string {
			// Opening the dashboard or an editor makes an empty draft or takes a lock, with a GET. The first editor
			// also makes an empty row of styles for the theme. None of these is a record.
			const query = `select * from wp_posts where post_status <> 'auto-draft' and post_type <> 'wp_global_styles';
				select * from wp_postmeta where meta_key <> '_edit_lock';
				select * from wp_comments; select * from wp_users;
				select * from wp_terms natural join wp_term_taxonomy natural left join wp_term_relationships where taxonomy <> 'wp_theme';
				select * from wp_options where option_name in ('blogname', 'blogdescription', 'sticky_posts', 'default_category')`
			return strings.Split(string(run(t, exec.Command("mariadb", "--no-defaults", "--socket="+socket, "--execute", query, "blog"))), "\n")
		},
	}
}
