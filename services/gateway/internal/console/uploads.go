package console

import (
	"net/http"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// uploadPath takes a file's bytes, and no form. A form's script sends each file here first, and then the form with the file's id.
const uploadPath = "/uploads"

func uploadFile(v *visit) error {
	tooLarge := v.t("A file may have at most {1} MiB.", api.MaxStoredFileBytes>>20)
	if v.r.ContentLength > api.MaxStoredFileBytes {
		return reword(api.TooLarge, api.TooLarge, tooLarge)
	}
	file, err := call(v, internalapi.BeginUpload, api.NewFile{Name: v.field("name")})
	if err != nil {
		return err
	}
	file, err = web.StoreFile(v.r.Context(), v.bus, v.from, file.ID, v.w, v.r.Body)
	if err != nil {
		return reword(err, api.TooLarge, tooLarge)
	}
	v.answer(http.StatusOK, formReply{FileID: file.ID.String()})
	return nil
}
