package screening

import (
	"context"

	"hopline/internal/link"
)

const RescreenPage = rescreenPage

func (s *Screening) RescreenAfter(ctx context.Context, after, until link.Stamp) (link.Stamp, error) {
	return s.rescreenAfter(ctx, after, until)
}
