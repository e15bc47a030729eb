package console

import "github.com/ambitworks/ambit/api"

// commonZones are suggested in the settings. Any IANA name may be typed.
var commonZones = []string{
	"UTC", "America/Los_Angeles", "America/Chicago", "America/New_York", "America/Sao_Paulo", "Europe/London", "Europe/Berlin",
	"Asia/Dubai", "Asia/Kolkata", "Asia/Singapore", "Asia/Shanghai", "Asia/Hong_Kong", "Asia/Tokyo", "Australia/Sydney",
}

func showSettings(v *visit) error {
	return v.show("settings", v.t("Settings"), view{"Zones": commonZones})
}

func saveSettings(v *visit) error {
	_, err := call(v, api.UpdateSettings, api.SettingsChange{
		OrganizationName: new(v.field("organization_name")), TimeZone: new(v.field("time_zone")), Language: new(v.field("language")),
		Locale: new(v.field("locale")),
	})
	if problem := api.AsError(err); problem != nil && problem.Field == "time_zone" {
		return v.mistake("time_zone", v.t("That time zone is not known. Use a name such as Asia/Shanghai."))
	}
	return v.doneAt(err, "/settings", v.t("Saved."))
}

func setPaused(v *visit) error {
	_, err := call(v, api.UpdateSettings, api.SettingsChange{Paused: new(v.field("paused") == "true")})
	return v.done(err, v.t("Saved."))
}
