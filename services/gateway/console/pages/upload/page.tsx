import './upload.css';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Action, ActionDialog, type Signed } from '../../parts/action';
import { Tick } from '../../parts/dialog';
import { counted, number, place, time } from '../../parts/format';
import { Card, Facts, Heading, Note, Problem } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import { UndoDialog } from '../snapshots/decisions';
import { UploadForm } from './form';
import { type ImportView, LABELS, preview, send, type Upload } from './upload';

type Read = Readonly<{ upload: Upload; view: ImportView }>;
type Step =
  | Readonly<{ is: 'editing' | 'reading' | 'undone' }>
  | Readonly<{ is: 'refused'; why: string }>
  | (Read & Readonly<{ is: 'previewed' | 'sent' }>);

const LISTED_PLACES = 12;

const LARGEST: readonly Column<ImportView['largest'][number]>[] = [
  { heading: 'Largest changes', cell: ({ sku }) => <SkuLink sku={sku} /> },
  { heading: 'Warehouse', cell: ({ warehouse }) => warehouse },
  numberColumn('Book', ({ from }) => from),
  numberColumn('File', ({ to }) => to),
];
const SKIPPED: readonly Column<ImportView['firstSkipped'][number]>[] = [
  { heading: 'Skipped', cell: ({ line }) => `Line ${line}` },
  { heading: 'Why', cell: ({ reason }) => reason, kind: 'prose' },
];

/** Only what has been previewed can be sent, so any edit takes the preview away. */
export function UploadPage(): VNode {
  const [step, setStep] = useState<Step>({ is: 'editing' });
  const wanted = useRef<Upload | null>(null);
  const edit = (): void => {
    wanted.current = null;
    setStep({ is: 'editing' });
  };
  const read = async (upload: Upload): Promise<void> => {
    wanted.current = upload;
    setStep({ is: 'reading' });
    const next = await preview(upload).then(
      (view): Step => ({ is: 'previewed', upload, view }),
      ({ message }: Error): Step => ({ is: 'refused', why: message }),
    );
    if (wanted.current === upload) setStep(next);
  };
  return (
    <>
      <Heading title="Upload a stock file" about="See what it would change, send it, and undo it if it was wrong." />
      <Card>
        <UploadForm busy={step.is === 'reading'} onEdit={edit} onPreview={read} />
      </Card>
      <div aria-live="polite">
        {step.is === 'refused' && <Problem>Nothing was sent: {step.why}.</Problem>}
        {step.is === 'undone' && (
          <Note>
            The undo has begun. <Link to="snapshots">Snapshots</Link> shows how far it is.
          </Note>
        )}
        {step.is === 'previewed' && (
          <Card
            title="What it would do"
            aside={
              <Action label="Send" primary>
                <SendDialog {...step} onSent={(view) => setStep({ ...step, is: 'sent', view })} />
              </Action>
            }
          >
            <Objections view={step.view} />
            <Summary view={step.view} />
          </Card>
        )}
        {step.is === 'sent' && (
          <Card
            title="Sent"
            aside={
              <Action label="Undo">
                <UndoDialog snapshotId={step.view.id} onBegun={() => setStep({ is: 'undone' })} />
              </Action>
            }
          >
            <Note tone="good">
              It went as {step.view.id}. <Link to="snapshots">Snapshots</Link> shows its progress, and can undo it
              later.
            </Note>
            <Summary view={step.view} />
          </Card>
        )}
      </div>
    </>
  );
}

function SendDialog({ upload, view, onSent }: Read & Readonly<{ onSent(view: ImportView): void }>): VNode {
  const act = async (signed: Signed, fields: FormData): Promise<string> => {
    const sent = await send(upload, signed, fields.has('yes'));
    onSent(sent);
    return `Sent ${counted(sent.rows, 'position')}.`;
  };
  return (
    <ActionDialog title={`Send ${upload.file.name}?`} confirm="Send" act={act}>
      <p>
        This books a count of {counted(view.rows, 'position')}, as of {time(view.countedAt)}.
      </p>
      <Objections view={view} />
      {view.objections.length > 0 && <Tick name="yes" label={LABELS.yes} required />}
    </ActionDialog>
  );
}

function Objections({ view }: Readonly<{ view: ImportView }>): VNode[] {
  return view.objections.map((objection) => (
    <Note key={objection} tone="bad">
      Check this first: {objection}.
    </Note>
  ));
}

function Summary({ view }: Readonly<{ view: ImportView }>): VNode {
  const { places, changes, notCompared, largest, firstSkipped } = view;
  const facts = {
    Positions: number(view.rows),
    SKUs: number(view.skus),
    Units: number(view.units),
    'Rows skipped': number(view.skipped),
    'Counted at': time(view.countedAt),
    Warehouses: places.length > LISTED_PLACES ? number(places.length) : places.map(place).join('; '),
    Sheet: view.sheet,
    'Read as': view.readAs,
  };
  return (
    <>
      {notCompared && <Note tone="warn">Not compared with the book: {notCompared}.</Note>}
      <Facts of={facts} />
      <div class="upload-changes">
        <p class="muted">Columns: {view.columns}.</p>
        {!notCompared && changes.length === 0 && <p>It agrees with the book.</p>}
        <ul>
          {changes.map((change) => (
            <li key={change}>{change}</li>
          ))}
        </ul>
      </div>
      {largest.length > 0 && (
        <Table label="Largest changes" rows={largest} rowKey={(_, index) => index} columns={LARGEST} />
      )}
      {firstSkipped.length > 0 && (
        <Table label="Skipped rows" rows={firstSkipped} rowKey={(_, index) => index} columns={SKIPPED} />
      )}
    </>
  );
}
