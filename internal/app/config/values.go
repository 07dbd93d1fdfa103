package config

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hopline/internal/link/destination"

	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
	"golang.org/x/net/idna"

	"hopline/internal/platform/redisdb"
)

func address(text string) (string, error) {
	_, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("write a host and a port, such as 127.0.0.1:8080, or :8080 for every interface")
	}
	return text, nil
}

// basePath admits only what needs no escaping, so that requests can be routed by plain prefix.
var basePath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

func baseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return nil, errors.New("write an http or https URL, such as https://go.example.com")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("leave out the user name, query and fragment")
	}
	path := strings.TrimRight(u.EscapedPath(), "/")
	if !basePath.MatchString(path) {
		return nil, errors.New("keep the path to segments of ASCII letters, digits and - _ . ~")
	}
	name, err := idna.ToASCII(strings.ToLower(u.Hostname()))
	if err != nil {
		return nil, fmt.Errorf("the host is not a valid name: %w", err)
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.Replace(u.Host, u.Hostname(), name, 1), Path: path}, nil
}

// origins normalises each origin to the form that a browser sends, since they are compared as text.
func origins(text string) ([]string, error) {
	all := list(text)
	for i, item := range all {
		if item == "*" {
			continue
		}
		u, err := baseURL(item)
		if err != nil || u.Path != "" || strings.Contains(strings.TrimPrefix(u.Host, "*."), "*") {
			return nil, fmt.Errorf("%q is not an origin: write a scheme and a host with no path, such as https://app.example.com", item)
		}
		usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		all[i] = u.Scheme + "://" + strings.TrimSuffix(u.Host, usualPort)
	}
	return all, nil
}

// checked returns a parser that keeps the text unchanged, if check accepts it.
func checked(check func(string) error) func(string) (string, error) {
	return func(text string) (string, error) { return text, check(text) }
}

func apiKey(text string) (string, error) {
	if len(text) < 32 || !visibleASCII(text) {
		return "", errors.New("use 32 or more ASCII characters and no spaces; `openssl rand -hex 32` makes such a key")
	}
	return text, nil
}

func visibleASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// mongoURL and redisURL drop the driver's error, because it quotes the URL and so its password.

func mongoURL(text string) (string, error) {
	// Parsing a mongodb+srv URL asks DNS, whose failure is no fault of the URL, so it is checked
	// as a plain one without its options.
	plain := text
	if rest, found := strings.CutPrefix(text, "mongodb+srv://"); found {
		plain, _, _ = strings.Cut("mongodb://"+rest, "?")
	}
	if _, err := connstring.ParseAndValidate(plain); err != nil {
		return "", errors.New("write a URL such as mongodb://user:password@host:27017/hopline, with valid options and the password percent-encoded")
	}
	return text, nil
}

func redisURL(text string) (string, error) {
	if err := redisdb.CheckURL(text); err != nil {
		return "", errors.New("write a URL such as redis://user:password@host:6379/0 or redis://sentinel:26379?master_name=NAME, with valid options and the password percent-encoded")
	}
	return text, nil
}

func folder(text string) (string, error) {
	if info, err := os.Stat(text); err == nil && !info.IsDir() {
		return "", errors.New("that is a file, and a folder is needed")
	}
	return filepath.Abs(text)
}

// file does not check that the file can be read, so that `hopline health` does not fail while
// the file is being replaced.
func file(text string) (string, error) {
	if strings.Contains(text, "://") {
		return "", errors.New("only files are read: download it and give its path")
	}
	return text, nil
}

func schemes(text string) (all []string, err error) {
	all = list(text)
	for i, item := range all {
		if all[i], err = destination.FurtherScheme(item); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func list(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

var leadingDays = regexp.MustCompile(`^(\d+(?:\.\d+)?)d`)

func duration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	text = leadingDays.ReplaceAllStringFunc(text, func(days string) string {
		n, _ := strconv.ParseFloat(strings.TrimSuffix(days, "d"), 64)
		return strconv.FormatFloat(n*24, 'f', -1, 64) + "h"
	})
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("write a duration with its unit, such as 90s, 15m, 12h or 30d")
	}
	return d, nil
}

func interval(text string) (time.Duration, error) {
	d, err := duration(text)
	if err == nil && d < time.Second {
		return 0, errors.New("make it 1s or more")
	}
	return d, err
}

var sizeWithUnit = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([KMGT])(?:I?B)?$`)

func size(text string) (int64, error) {
	if parts := sizeWithUnit.FindStringSubmatch(strings.ToUpper(text)); parts != nil {
		n, _ := strconv.ParseFloat(parts[1], 64)
		bytes := n * math.Pow(1024, float64(strings.Index("KMGT", parts[2])+1))
		if bytes >= 1<<20 && bytes < math.MaxInt64 {
			return int64(bytes), nil
		}
	}
	return 0, errors.New("write a size of 1MB or more with its unit, such as 500MB or 2GB")
}

func count(text string) (int, error) {
	n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
	if err != nil || n < 0 {
		return 0, errors.New("write a whole number, 0 or more")
	}
	return n, nil
}

// atLeast returns a parser that refuses values below least. words is least as the error shows it.
func atLeast[N int | int64](read func(string) (N, error), least N, words string) func(string) (N, error) {
	return func(text string) (N, error) {
		n, err := read(text)
		if err == nil && n < least {
			return 0, fmt.Errorf("write %s or more", words)
		}
		return n, err
	}
}

func boolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	default:
		return false, errors.New("write true or false")
	}
}

func level(text string) (l slog.Level, err error) {
	err = l.UnmarshalText([]byte(text))
	return l, err
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func intervalOrNever(text string) (time.Duration, error) {
	if d, err := duration(text); err != nil || d == 0 {
		return 0, err
	}
	return interval(text)
}

func verbatim(text string) (string, error) { return text, nil }

// lines does not split at commas, which a header's value may hold.
func lines(text string) (all []string, _ error) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all, nil
}

// downloadURL allows a user name and a query, in which providers take their keys.
func downloadURL(text string) (string, error) {
	if !isWebURL(text) {
		return "", errors.New("write an http or https URL")
	}
	return text, nil
}
