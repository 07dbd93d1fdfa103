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

	"hopline/internal/auth"
	"hopline/internal/integration/sheet"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	// MaxFile is the most bytes in an import's file.
	MaxFile = 1 << 30
	// keep is how long an import stays after its upload, or the end of its last run.
	keep = 7 * 24 * time.Hour
	// abandoned is how long an upload may be silent before it is swept.
	abandoned = time.Hour

	// uploadMemory is what an upload holds while it arrives: a piece, and two encodings of it.
	uploadMemory = 3 * pieceSize

	maxShown = 200
)

// Upload stores a file and shows what it holds. Nothing is imported until [Service.Start].
// A file that is cut short, too large or unreadable is refused, and not kept. One that is not in
// the encoding, which may be empty as in [Settings], is kept, since a run can name another.
func (svc *Service) Upload(ctx context.Context, caller auth.Caller, fileName, encoding string, from io.Reader) (*Import, error) {
	if err := cmp.Or(authorise(caller), sheet.Encoding(encoding).Check()); err != nil {
		return nil, err
	}
	if err := cmp.Or(svc.disk.Room(true), admission.Keep(ctx, uploadMemory)); err != nil {
		return nil, err
	}
	now := svc.now()
	s := &storedImport{Workspace: caller.Workspace, Account: accountOf(caller), Budget: caller.Quota.FileBytes, Import: Import{
		ID: ID(rand.Text()), FileName: shorten(fileName, maxShown), Status: hidden, CreatedAt: now, ExpiresAt: now.Add(abandoned),
	}}
	err := svc.admit(ctx, s)
	if err == nil {
		err = svc.receive(ctx, s, from)
	}
	if err == nil {
		s.Preview, err = svc.preview(ctx, s, encoding)
	}
	if err == nil {
		s.Status, s.ExpiresAt = Uploaded, svc.now().Add(keep)
		err = svc.set(ctx, s.ID, bson.M{"status": s.Status, "preview": s.Preview, "bytes": s.Size + s.Preview.size(), "expiresAt": s.ExpiresAt})
	}
	if err != nil {
		// If this fails too, the sweep finds what is left.
		_ = svc.discard(context.WithoutCancel(ctx), s.ID)
		return nil, err
	}
	return &s.Import, nil
}

// admit records the upload, and fails if its account has no room for another.
func (svc *Service) admit(ctx context.Context, s *storedImport) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if _, err := svc.imports.InsertOne(ctx, s); err != nil {
		return fmt.Errorf("record an upload: %w", err)
	}
	return svc.checkBudget(ctx, s)
}

func (svc *Service) receive(ctx context.Context, s *storedImport, from io.Reader) error {
	buffer := bytes.NewBuffer(make([]byte, 0, pieceSize+bytes.MinRead))
	for {
		// ReadFull would not tell a short last piece from a connection that broke.
		buffer.Reset()
		_, err := buffer.ReadFrom(io.LimitReader(from, pieceSize))
		data := buffer.Bytes()
		size := s.Size + int64(len(data))
		switch {
		case err != nil && len(fault.All(err)) > 0:
			return err
		case err != nil:
			return errors.Join(fault.New(fault.BadRequest, "The upload broke off after %d bytes. Send the file again.", size).On("file"), err)
		case size == 0:
			return fault.New(fault.Invalid, "The file is empty.").On("file")
		case size > svc.maxFile:
			return fault.New(fault.LimitExceeded, "The file is larger than %d MB. Split it.", svc.maxFile>>20).On("file")
		case len(data) == 0:
			return nil
		}
		if err := svc.addPiece(ctx, s, data); err != nil || len(data) < pieceSize {
			return err
		}
	}
}

// addPiece raises the size first, so that no piece is ever stored that erase would not look for.
func (svc *Service) addPiece(ctx context.Context, s *storedImport, data []byte) error {
	next := piece{pieceID(s.ID, s.Size), data}
	s.Size += int64(len(data))
	if err := svc.set(ctx, s.ID, bson.M{"size": s.Size, "bytes": s.Size, "expiresAt": svc.now().Add(abandoned)}); err != nil {
		return err
	}
	if err := svc.checkBudget(ctx, s); err != nil {
		return err
	}
	if err := svc.disk.Take(len(data)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if _, err := svc.pieces.InsertOne(ctx, next); err != nil {
		return fmt.Errorf("store an import's file: %w", err)
	}
	return nil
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
