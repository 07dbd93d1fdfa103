package blocklist

import (
	"context"
	"errors"
	"io"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// replace stores content as the source's next version, queues the difference, and publishes both.
// Until then nothing is visible, so a failure at any point leaves the last good list in force.
func (l *Lists) replace(ctx context.Context, s source, old *sourceDoc, content *io.SectionReader, digest string) error {
	version := old.nextVersion()
	changes := l.newChangeWriter(version)
	entries, fields, err := l.stage(ctx, s, old, content, changes)
	if err != nil {
		_, chunksErr := l.chunks.DeleteMany(ctx, idPrefix(version))
		_, changesErr := l.changes.DeleteMany(ctx, idPrefix(version))
		return errors.Join(err, chunksErr, changesErr)
	}

	fields["digest"] = digest
	published, err := l.sources.UpdateOne(ctx, bson.M{"_id": old.ID, "version": old.Version}, bson.M{"$set": fields})
	if err != nil {
		return err
	}
	if published.MatchedCount == 0 {
		return errReplaced
	}
	l.cacheFeed(&feed{id: old.ID, name: s.name, version: version, entries: entries})
	if err := changes.release(ctx); err != nil {
		return err
	}
	// Delete the chunks of all older generations, including those left by attempts that crashed.
	_, err = l.chunks.DeleteMany(ctx, bson.M{"_id": bson.M{"$gte": old.ID + "/", "$lt": old.generationPrefix(old.Generation + 1)}})
	return err
}

// stage writes a version's chunks and changes. It returns the entries, and the [sourceDoc] fields that publish them.
func (l *Lists) stage(ctx context.Context, s source, old *sourceDoc, content *io.SectionReader, changes *changeWriter) (*hashSet, bson.M, error) {
	before, err := l.feedOf(ctx, old)
	if err != nil {
		return nil, nil, err
	}
	chunks := &chunkWriter{lists: l, version: changes.version}
	hashes := make([]uint64, 0, old.Lines+old.Lines/16)
	p := parser{logger: l.logger.With("list", s.label()), emit: func(entry string) error {
		hashes = append(hashes, hash(entry))
		if !before.entries.has(entry) {
			if err := changes.add(ctx, entry); err != nil {
				return err
			}
		}
		return chunks.add(ctx, entry)
	}}
	switch err := p.parse(content); {
	case err != nil:
		return nil, nil, err
	// An operator may empty a file to unblock everything, but an empty feed is taken to be a failure.
	case p.entries == 0 && (s.remote || p.skipped.Count > 0):
		return nil, nil, p.skipped.explain("it has no entries")
	case s.remote && p.skipped.Count-p.rules > p.entries:
		return nil, nil, p.skipped.explain("most of its lines are not hosts or URLs")
	}

	after := newHashSet(hashes)
	if !after.hasAll(before.entries) {
		if err := l.queueRemoved(ctx, old, after, changes); err != nil {
			return nil, nil, err
		}
	}
	return after, bson.M{
		"version": changes.version, "generation": old.Generation + 1, "changedAt": l.now(),
		"lines": p.entries, "entries": len(after.sorted), "urlhaus": p.urlhaus, "skipped": p.skipped,
	}, errors.Join(chunks.flush(ctx), changes.flush(ctx))
}

func (l *Lists) queueRemoved(ctx context.Context, old *sourceDoc, kept *hashSet, changes *changeWriter) error {
	return l.eachEntry(ctx, old, func(entry string) error {
		if kept.has(entry) {
			return nil
		}
		return changes.add(ctx, entry)
	})
}
