package importer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/integration/sheet"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	// MaxFile is the most bytes in an import's file.
	MaxFile = 1 << 30
	// retention is how long an import is kept after its upload, or after the end of its last run.
	retention = 7 * 24 * time.Hour
	// uploadTimeout is how long an upload may receive nothing before the sweep deletes it.
	uploadTimeout = time.Hour

	// uploadMemory is the memory of an upload in progress: one chunk, and two encoded copies of it.
	uploadMemory = 3 * chunkSize

	// startSize is how much of a file is read before any is stored, to see whether it has visitors' addresses.
	startSize = 64 << 10

	maxShown = 200
)

// Upload stores a file and returns its preview. Nothing is imported until [Service.Start]. A file that
// is truncated, too large or unreadable is refused and not kept. A file that is not in the given
// encoding is kept, since a run can name another. The encoding is as in [Settings].
func (svc *Service) Upload(ctx context.Context, caller auth.Caller, fileName, encoding string, from io.Reader) (*Import, error) {
	if err := cmp.Or(authorise(caller), sheet.Encoding(encoding).Check()); err != nil {
		return nil, err
	}
	if err := cmp.Or(svc.opts.Disk.Room(true), admission.UseMemory(ctx, uploadMemory)); err != nil {
		return nil, err
	}
	now := svc.now()
	s := &storedImport{Workspace: caller.Workspace, Uploader: caller.ID, Account: accountOf(caller), Budget: caller.Quota.FileBytes, Import: Import{
		ID: ID(rand.Text()), FileName: shorten(fileName, maxShown), Status: hidden, CreatedAt: now, ExpiresAt: now.Add(uploadTimeout),
	}}
	err := svc.insertUpload(ctx, s)
	if err == nil {
		err = svc.take(ctx, caller, s, encoding, from)
	}
	if err == nil {
		s.Status, s.ExpiresAt = Uploaded, svc.now().Add(retention)
		err = svc.set(ctx, s.ID, bson.M{
			"status": s.Status, "kind": s.Kind, "key": s.Key, "preview": s.Preview, "bytes": s.Size + s.Preview.size(), "expiresAt": s.ExpiresAt,
		})
	}
	if err != nil {
		// If this fails too, the sweep finds what is left.
		ctx := context.WithoutCancel(ctx)
		if errors.Is(svc.discard(ctx, s.ID), mongo.ErrNoDocuments) {
			_ = svc.eraseFile(ctx, s) // An erasure has taken the import, perhaps before its last chunks were stored.
		}
		return nil, err
	}
	return &s.Import, nil
}

// insertUpload records the upload, and fails if its account has no room for another.
func (svc *Service) insertUpload(ctx context.Context, s *storedImport) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if _, err := svc.imports.InsertOne(ctx, s); err != nil {
		return fmt.Errorf("record an upload: %w", err)
	}
	return svc.checkBudget(ctx, s)
}

// take stores the file, without its visitors' addresses, and finds its kind and its preview.
func (svc *Service) take(ctx context.Context, caller auth.Caller, s *storedImport, encoding string, from io.Reader) error {
	head, err := io.ReadAll(io.LimitReader(from, startSize))
	if err != nil {
		return brokenOff(err, int64(len(head)))
	}
	start, err := formats.Recognise(ctx, head, sheet.Encoding(encoding))
	if err != nil {
		return err
	}
	if s.Kind = start.Kind; s.Kind == "" && !start.Addresses {
		s.Key = make([]byte, 32)
		rand.Read(s.Key)
	}
	if err := caller.Require(s.scopes()...); err != nil {
		return err
	}
	if err := svc.receive(ctx, s, start.WithoutAddresses(io.MultiReader(bytes.NewReader(head), from))); err != nil {
		return err
	}
	var layout formats.Layout
	if s.Preview, layout, err = svc.preview(ctx, s, encoding); err != nil || s.Kind != "" {
		return err
	}
	// The start of a workbook shows nothing of its columns, and that of a database not all its tables.
	s.Kind = cmp.Or(layout.Kind, Links)
	return cmp.Or(start.CheckRest(layout), caller.Require(s.scopes()...))
}

func brokenOff(err error, size int64) error {
	if len(fault.All(err)) > 0 {
		return err
	}
	return errors.Join(fault.New(fault.BadRequest, "The upload broke off after %d bytes. Send the file again.", size).On("file"), err)
}

func (svc *Service) receive(ctx context.Context, s *storedImport, from io.Reader) error {
	buffer := bytes.NewBuffer(make([]byte, 0, chunkSize+bytes.MinRead))
	for {
		// io.ReadFull would give the same error for a short last chunk as for a broken connection.
		buffer.Reset()
		_, err := buffer.ReadFrom(io.LimitReader(from, chunkSize))
		data := buffer.Bytes()
		size := s.Size + int64(len(data))
		switch {
		case err != nil:
			return brokenOff(err, size)
		case size == 0:
			return fault.New(fault.Invalid, "The file is empty.").On("file")
		case size > svc.maxFile:
			return fault.New(fault.LimitExceeded, "The file is larger than %d MB. Split it.", svc.maxFile>>20).On("file")
		case len(data) == 0:
			return nil
		}
		if err := svc.addChunk(ctx, s, data); err != nil || len(data) < chunkSize {
			return err
		}
	}
}

// addChunk stores the new size before the chunk, because erase finds a file's chunks by its size.
func (svc *Service) addChunk(ctx context.Context, s *storedImport, data []byte) error {
	if err := s.crypt(data, s.Size); err != nil {
		return err
	}
	next := chunk{chunkID(s.ID, s.Size), data}
	s.Size += int64(len(data))
	if err := svc.set(ctx, s.ID, bson.M{"size": s.Size, "bytes": s.Size, "expiresAt": svc.now().Add(uploadTimeout)}); err != nil {
		return err
	}
	if err := svc.checkBudget(ctx, s); err != nil {
		return err
	}
	if err := svc.opts.Disk.Take(len(data)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := svc.chunks.InsertOne(ctx, next)
	return fault.Wrap(err, "store an import's file")
}

// shorten returns valid UTF-8 of up to limit characters, and an ellipsis if there were more.
func shorten(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for offset := range text {
		if limit--; limit < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}
