//go:build real

package realapps

import "fmt"

var partyNames = []string{
	"Harbour Freight Partners",
	"Müller & Söhne GmbH",
	"O'Brien's \"Best\" Bakery",
	"株式会社みどり商事",
	"3M",
	"100% Cotton_Co.",
	"<b>Bold</b> Ventures",
	"Compañía Eléctrica del Sur, S.A.",
	"ООО «Северный ветер»",
	"شركة النور للتجارة",
	"1,250.00",
	`C:\Sons\Daughters`,
	"Record saved Ltd",
	"Not Just Desserts",
	"Łódź Żegluga Sp. z o.o.",
	"华为（北京）服务部",
	"a",
	"Pizza 🍕 Express",
	"name: Smith or code: 1",
	"The Amalgamated Society of Engineers, Machinists, Millwrights, Smiths and Pattern Makers of Greater Manchester",
}

// In these two lists one name starts with another, so a look-up must choose exactly.
var (
	knownCustomers = []string{"Harbour Freight", "Harbour Freight North", "Aalto Timber"}
	countries      = []string{"Niger", "Nigeria", "Côte d'Ivoire"}
)

func partyJob() *jobKind {
	return &jobKind{
		route: "party",
		params: func(n int) map[string]string {
			name := nth(n, partyNames...)
			if round := n / len(partyNames); round > 0 {
				name = fmt.Sprintf("%s %d", name, round+1)
			}
			return map[string]string{"name": name, "language": nth(n, "German", "English", "Spanish")}
		},
		recordsSQL: `select p.name, p.code, l.name as language, u.login as user
			from party_party p
			left join party_party_lang pl on pl.party = p.id
			left join ir_lang l on l.id = pl.lang
			left join res_user u on u.id = p.create_uid
			order by p.id`,
	}
}

func customerJob() *jobKind {
	return &jobKind{
		route: "customer",
		params: func(n int) map[string]string {
			return map[string]string{
				"name":        fmt.Sprintf("Sahel Trading %d", n+1),
				"street":      nth(n, "12 Rue du Fleuve", "Block C, 2nd floor\n7 Marina Road", "Boulevard de l'Indépendance"),
				"postal_code": nth(n, "8001", "00120", "01 BP 1387"),
				"city":        nth(n, "Niamey", "Lagos", "Bouaké"),
				"country":     nth(n, countries...),
			}
		},
		recordsSQL: `select p.name, p.code, a.street, a.postal_code, a.city, c.name as country, u.login as user
			from party_party p
			left join party_address a on a.party = p.id
			left join country_country c on c.id = a.country
			left join res_user u on u.id = p.create_uid
			order by p.id, a.id`,
	}
}

func productJob() *jobKind {
	return &jobKind{
		route: "product",
		params: func(n int) map[string]string {
			return map[string]string{
				"name":  fmt.Sprintf("Sisal rope, %d mm", n+4),
				"unit":  nth(n, "Meter", "Unit", "Gram"),
				"price": nth(n, "1250", "0.075", "19.9"),
			}
		},
		recordsSQL: `select p.name, m.name as unit, printf('%.10g', cast(l.list_price as real)) as price, u.login as user
			from product_template p
			left join product_uom m on m.id = p.default_uom
			left join product_list_price l on l.template = p.id
			left join res_user u on u.id = p.create_uid
			order by p.id`,
	}
}
