import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Choice, Field, Tick } from '../../parts/dialog';
import { localTime, timeZone } from '../../parts/format';
import { LABELS, type Upload } from './upload';

const READING = [
  'skuColumn',
  'quantityColumn',
  'warehouseColumn',
  'binColumn',
  'channelColumn',
  'sheet',
  'encoding',
  'channel',
] as const;

type Props = Readonly<{ busy: boolean; onEdit(): void; onPreview(upload: Upload): void }>;

export function UploadForm({ busy, onEdit, onPreview }: Props): VNode {
  const [file, setFile] = useState<File>();
  const [statedTime, setStatedTime] = useState<string>();
  const submit = (form: HTMLFormElement): void => {
    if (!file || busy) return;
    const given = [...new FormData(form)].filter(([, value]) => typeof value === 'string' && value.trim() !== '');
    // `""` is how the command says that there is no such column.
    const options = Object.fromEntries(
      given.map(([name, value]) => [name, value === '""' ? '' : String(value).trim()]),
    );
    const countedAt = statedTime ?? new Date(file.lastModified).toISOString();
    onPreview({ file, query: { ...options, name: file.name, countedAt } });
  };
  return (
    <form
      class="card-body stack"
      onInput={onEdit}
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <div class="field-grid">
        <Field
          label="File"
          name="file"
          type="file"
          hint="CSV, TSV or xlsx, up to 32 MiB."
          onChange={(event) => {
            setFile(event.currentTarget.files?.[0]);
            setStatedTime(undefined);
          }}
        />
        <Field
          label={LABELS.countedAt}
          name="countedAt"
          type="datetime-local"
          step={1}
          hint={`In ${timeZone()}. It starts as the time when the file was saved.`}
          value={statedTime ?? (file ? localTime(file.lastModified) : '')}
          onInput={(event) => setStatedTime(event.currentTarget.value)}
        />
        <Field label={LABELS.warehouse} name="warehouse" required={false} hint="For rows that name none." />
      </div>
      <Tick name="complete" label="It is complete: what it leaves out of its warehouses counts as zero" />
      <details>
        <summary>How to read the file</summary>
        <p class="muted">Leave these blank unless the preview is wrong. Name a column by its header or its letter.</p>
        <div class="field-grid">
          {READING.map((name) => (
            <Field key={name} label={LABELS[name]} name={name} required={false} />
          ))}
          <Choice
            label={LABELS.repeats}
            name="repeats"
            options={[
              ['', 'must agree'],
              ['sum', 'sum'],
              ['lowest', 'lowest'],
            ]}
          />
          <Choice
            label={LABELS.decimal}
            name="decimal"
            options={[
              ['', 'as the file shows'],
              ['point', 'point'],
              ['comma', 'comma'],
            ]}
          />
        </div>
        <Tick name="exactNames" label={LABELS.exactNames} />
      </details>
      <div>
        <button type="submit" aria-disabled={busy}>
          {busy ? 'Reading…' : 'Preview'}
        </button>
      </div>
    </form>
  );
}
