package route

import (
	"strings"

	"github.com/ambitworks/ambit/api"
)

// checkUpload refuses anything but one parameter as the file, so that no route can name a path on the employee's machine.
func checkUpload(path string, s api.Step) error {
	if placeholder.FindString(s.File) != s.File {
		return fieldError(path+".file", "must be a parameter of type file, such as {{attachment}}; a task has no other files")
	}
	return nil
}

// checkFileUse keeps files to upload steps, and upload steps to files. Elsewhere a file's id would be typed into the page.
func checkFileUse(path string, name string, kind api.ParamType) error {
	switch inUpload := strings.HasSuffix(path, ".file"); {
	case inUpload && kind != api.ParamFile:
		return fieldError(path, "{{%s}} must have the type file", name)
	case !inUpload && kind == api.ParamFile:
		return fieldError(path, "{{%s}} is a file, which only an upload step takes", name)
	}
	return nil
}
