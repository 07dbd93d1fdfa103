package yourls

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// formats are the values of the parameter "format". With none, the answer is XML.
var formats = []string{"", "xml", "json", "simple"}

// An object is written as JSON or as XML, with its fields in order: clients read a ranking's links in the order in which they come.
type object []field

type field struct {
	name  string
	value any
}

// MarshalJSON writes the fields in order.
func (o object) MarshalJSON() ([]byte, error) {
	fields := make([][]byte, len(o))
	for i, f := range o {
		fields[i] = fmt.Appendf(nil, "%q:%s", f.name, middleware.JSON(f.value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(fields, []byte(","))), nil
}

// MarshalXML writes an element for each field.
func (o object) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	err := e.EncodeToken(start)
	for i := 0; err == nil && i < len(o); i++ {
		err = e.EncodeElement(o[i].value, xml.StartElement{Name: xml.Name{Local: o[i].name}})
	}
	if err != nil {
		return err
	}
	return e.EncodeToken(start.End())
}

type reply struct {
	status int
	fields object
	// simple is the answer in plain text.
	simple string
}

func success(simple string, fields ...field) reply {
	return reply{http.StatusOK, append(fields, field{"message", "success"}, field{"statusCode", "200"}), simple}
}

// failure has the fields of each of YOURLS's forms of an error, because clients differ in which they look at.
func failure(status int, cause *fault.Error) reply {
	code := "error:request"
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		status, code = http.StatusForbidden, "error:auth"
	case cause.Field == "alias" && cause.Code.Correctable():
		status, code = http.StatusBadRequest, "error:keyword"
	case cause.Field == "url" && cause.Code.Correctable():
		status, code = http.StatusBadRequest, "error:nourl"
	case status == http.StatusUnprocessableEntity:
		status = http.StatusBadRequest
	}
	number := strconv.Itoa(status)
	return reply{status, object{{"status", "fail"}, {"code", code}, {"message", cause.Message}, {"errorCode", number}, {"statusCode", number}}, cause.Message}
}

// write answers in the format that the parameters ask for.
func (r reply) write(w http.ResponseWriter, parameters url.Values) {
	w.Header().Set("Referrer-Policy", "no-referrer")
	switch parameters.Get("format") {
	case "json", "jsonp":
		middleware.Write(w, r.status, "application/json", middleware.JSON(r.fields))
	case "", "xml":
		body := bytes.NewBufferString(xml.Header)
		_ = xml.NewEncoder(body).EncodeElement(r.fields, xml.StartElement{Name: xml.Name{Local: "root"}}) // Texts and numbers cannot fail.
		middleware.Write(w, r.status, "application/xml; charset=utf-8", body.Bytes())
	default:
		middleware.Write(w, r.status, "text/plain; charset=utf-8", []byte(r.simple))
	}
}
