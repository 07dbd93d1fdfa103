package transfer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/access"
	"hopline/internal/admission"
	"hopline/internal/fault"
	"hopline/internal/transfer/formats"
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

	previewRows = 10
	maxShown    = 200
)

// Upload stores a file and shows what it holds. Nothing is imported until [Transfers.Start].
// A file that is cut short, too large or unreadable is refused, and not kept.
func (t *Transfers) Upload(ctx context.Context, caller access.Caller, fileName string, from io.Reader) (*Import, error) {
	if err := authorise(caller); err != nil {
		return nil, err
	}
	if err := cmp.Or(t.disk.Room(true), admission.Keep(ctx, uploadMemory)); err != nil {
		return nil, err
	}
	now := t.now()
	s := &stored{Workspace: caller.Workspace, Account: accountOf(caller), Budget: caller.Quota.FileBytes, Import: Import{
		ID: ID(rand.Text()), FileName: shorten(fileName, maxShown), Status: hidden, CreatedAt: now, ExpiresAt: now.Add(abandoned),
	}}
	err := t.admit(ctx, s)
	if err == nil {
		err = t.receive(ctx, s, from)
	}
	if err == nil {
		s.Preview, err = t.preview(ctx, s)
	}
	if err == nil {
		s.Status, s.ExpiresAt = Uploaded, t.now().Add(keep)
		err = t.set(ctx, s.ID, bson.M{"status": s.Status, "preview": s.Preview, "bytes": s.Size + s.Preview.size(), "expiresAt": s.ExpiresAt})
	}
	if err != nil {
		// If this fails too, the sweep finds what is left.
		_ = t.discard(context.WithoutCancel(ctx), s.ID)
		return nil, err
	}
	return &s.Import, nil
}

// admit records the upload, and fails if its account has no room for another.
func (t *Transfers) admit(ctx context.Context, s *stored) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := t.imports.InsertOne(ctx, s); err != nil {
		return fmt.Errorf("record an upload: %w", err)
	}
	return t.checkBudget(ctx, s)
}

func (t *Transfers) receive(ctx context.Context, s *stored, from io.Reader) error {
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
		case size > t.maxFile:
			return fault.New(fault.LimitExceeded, "The file is larger than %d MB. Split it.", t.maxFile>>20).On("file")
		case len(data) == 0:
			return nil
		}
		if err := t.addPiece(ctx, s, data); err != nil || len(data) < pieceSize {
			return err
		}
	}
}

// addPiece raises the size first, so that no piece is ever stored that erase would not look for.
func (t *Transfers) addPiece(ctx context.Context, s *stored, data []byte) error {
	next := piece{pieceID(s.ID, s.Size), data}
	s.Size += int64(len(data))
	if err := t.set(ctx, s.ID, bson.M{"size": s.Size, "bytes": s.Size, "expiresAt": t.now().Add(abandoned)}); err != nil {
		return err
	}
	if err := t.checkBudget(ctx, s); err != nil {
		return err
	}
	if err := t.disk.Take(len(data)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := t.pieces.InsertOne(ctx, next); err != nil {
		return fmt.Errorf("store an import's file: %w", err)
	}
	return nil
}

// preview goes by the first piece, unless the file is of a kind that shows nothing until it is whole.
func (t *Transfers) preview(ctx context.Context, s *stored) (Preview, error) {
	head := t.open(ctx, s, min(s.Size, pieceSize))
	plan, err := formats.Survey(ctx, head, formats.Options{})
	if len(plan.Columns) == 0 && s.Size > pieceSize && head.failure == nil {
		head = t.open(ctx, s, s.Size)
		plan, err = formats.Survey(ctx, head, formats.Options{})
	}
	// Where there are columns, settings may yet put right what the survey found.
	if err = head.blame(err); head.failure != nil || err != nil && len(plan.Columns) == 0 {
		return Preview{}, err
	}
	p := Preview{Columns: plan.Columns}
	if plan.Format != formats.Generic {
		p.Source = string(plan.Format)
	}
	for _, column := range plan.Mapping {
		p.Mapping = append(p.Mapping, Assignment{string(column.Field), column.Name})
	}
	whole := t.open(ctx, s, s.Size)
	p.Rows = firstRows(whole, plan)
	return p, whole.failure
}

// size returns the length of the preview's text, which a compressed workbook can make larger than its file.
func (p Preview) size() (size int64) {
	for _, text := range slices.Concat(p.Columns, slices.Concat(p.Rows...)) {
		size += int64(len(text))
	}
	return size
}

// firstRows stops at any trouble, which a run will report.
func firstRows(from io.Reader, plan formats.Plan) (rows [][]string) {
	reader, err := formats.NewReader(from, plan)
	if err != nil {
		return nil
	}
	defer reader.Close()
	for range previewRows {
		record, err := reader.Next()
		if err != nil {
			break
		}
		row := make([]string, len(plan.Columns))
		for i := range min(len(row), len(record.Cells)) {
			row[i] = shorten(record.Cells[i], maxShown)
		}
		rows = append(rows, row)
	}
	return rows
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
