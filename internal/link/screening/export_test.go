package screening

import (
	"context"

	"hopline/internal/link/store"
)

const RescreenPage = rescreenPage

func (s *Screening) RescreenAfter(ctx context.Context, after, until store.Stamp) (store.Stamp, error) {
	return s.rescreenAfter(ctx, after, until)
}
