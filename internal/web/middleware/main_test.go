package middleware_test

import (
	"testing"

	"hopline/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
