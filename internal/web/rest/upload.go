package rest

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"hopline/internal/integration/importer"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

var errForm = fault.New(fault.BadRequest, "Send a form with one part, named `file`, or send the file itself as the body.").On("file")

// serveUpload lets a file take longer than the listener allows a request.
func (a *api) serveUpload(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > importer.MaxFile {
		refuse(w, r, middleware.Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "The file is over 1 GB. Split it, and import each part."))
		return
	}
	limits := deadlines{http.NewResponseController(w)}
	limits.clearWrite()
	// The answer is small, and leaves the server's buffer once the handler has returned.
	defer limits.extendWrite()
	r.Body = &upload{ReadCloser: r.Body, deadlines: limits}
	a.ServeHTTP(w, r)
}

func (a *api) uploadImport(r *request) (reply, error) {
	name, encoding := r.query.text("file_name"), r.query.text("encoding")
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	file, sentName, err := uploadedFile(r.Request)
	if err != nil {
		return reply{}, err
	}
	made, err := a.Imports.Upload(r.Context(), r.caller, cmp.Or(name, sentName), encoding, file)
	if err != nil {
		return reply{}, err
	}
	location := url.URL{Path: a.BasePath + prefix + importsPath + "/" + string(made.ID)}
	return reply{status: http.StatusCreated, location: location.EscapedPath(), body: showImport(made)}, nil
}

// uploadedFile returns the body itself, or the one part of a form.
func uploadedFile(r *http.Request) (file io.Reader, name string, err error) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "multipart/form-data" {
		return r.Body, "", nil
	}
	form, err := r.MultipartReader()
	if err != nil {
		return nil, "", errForm
	}
	part, err := form.NextPart()
	if err != nil || part.FormName() != "file" {
		return nil, "", errForm
	}
	return &onlyPart{form: form, part: part}, part.FileName(), nil
}

// An upload is a request's body that may take any time, so long as it keeps coming.
type upload struct {
	io.ReadCloser
	deadlines
	ended bool
}

func (u *upload) Read(p []byte) (int, error) {
	// After the body the server keeps reading to detect a disconnect, and an expired deadline would
	// look like one.
	if u.ended {
		return 0, io.EOF
	}
	u.extendRead()
	n, err := u.ReadCloser.Read(p)
	u.ended = errors.Is(err, io.EOF)
	return n, err
}

// onlyPart reads a form's first part. It fails at the end if another part follows, which would
// otherwise be silently dropped.
type onlyPart struct {
	form *multipart.Reader
	part *multipart.Part
	end  error
}

func (o *onlyPart) Read(p []byte) (int, error) {
	if o.end != nil {
		return 0, o.end
	}
	n, err := o.part.Read(p)
	if errors.Is(err, io.EOF) {
		// A form that is cut after a boundary gives a wrapped EOF, and a whole one the bare value.
		if _, next := o.form.NextPart(); next != io.EOF {
			err = errForm
		}
	}
	o.end = err
	return n, err
}
