import { ListFilter, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { useSearch } from "../kit/navigation";
import { SelectField } from "../kit/SelectField";
import { FilterPanel } from "./FilterPanel";
import { describeFilters, filterOf, noFilters, orderOf, orders } from "./listing";
import { SearchField } from "./SearchField";
import { useCreators } from "./useCreators";

export function LinkToolbar({ domains }: { domains: string[] }): JSX.Element {
  const [search, setSearch] = useSearch();
  const [open, setOpen] = useState(false);
  const creators = useCreators(search.creator, open);
  const applied = describeFilters(filterOf(search), creators);
  return (
    <div class="links-tools">
      <div class="links-toolbar">
        <SearchField
          label="Search links"
          placeholder="Search by code, title or destination"
          value={search.q ?? ""}
          onSearch={(text) => setSearch({ q: text || undefined }, { replace: search.q !== undefined })}
        />
        <Button icon={ListFilter} aria-expanded={open} onClick={() => setOpen(!open)}>
          Filters
        </Button>
        <SelectField
          label="Sort"
          hideLabel
          value={orderOf(search)}
          options={orders}
          onValue={(order) => setSearch({ sort: order === "NEWEST" ? undefined : order.toLowerCase() })}
        />
      </div>
      {open && <FilterPanel domains={domains} creators={creators} />}
      {applied.length > 0 && (
        <div class="row">
          {applied.map(({ value, label }) => (
            <button
              key={value}
              type="button"
              class="links-applied"
              aria-label={`Remove filter ${label}`}
              onClick={() => setSearch({ [value]: undefined })}
            >
              <span class="truncate">{label}</span>
              <X size={14} aria-hidden="true" />
            </button>
          ))}
          <Button small tone="quiet" onClick={() => setSearch(noFilters)}>
            Clear all
          </Button>
        </div>
      )}
    </div>
  );
}
