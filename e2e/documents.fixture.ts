import { execFileSync } from 'node:child_process';

import { preparePythonHost } from '@penstock/python-host';
import { readSettings } from '@penstock/settings';

const MAKE = `
import base64, io, json, docx, openpyxl, pptx, pypdf
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject as N

word = docx.Document()
word.add_paragraph("Relatório")
cells = word.add_table(1, 2).rows[0].cells
cells[0].text, cells[1].text = "Recife", "42"

book = openpyxl.Workbook()
book.active.title = "Sales"
for row in [("City", None, "Total"), (), ("Recife", None, 42.5)]: book.active.append(row)

slides = pptx.Presentation()
slide = slides.slides.add_slide(slides.slide_layouts[5])
slide.shapes.title.text = "Plan"
slide.notes_slide.notes_text_frame.text = "Speak slowly"

def pdf(text, password=None):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = DictionaryObject({N("/Subtype"): N("/Type1"), N("/BaseFont"): N("/Helvetica")})
    page[N("/Resources")] = DictionaryObject({N("/Font"): DictionaryObject({N("/F"): font})})
    content = DecodedStreamObject()
    content.set_data(f"BT /F 12 Tf 10 10 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password: writer.encrypt(password)
    return writer.write

def encoded(save):
    save(file := io.BytesIO())
    return base64.b64encode(file.getvalue()).decode()

files = {"a.docx": word.save, "a.xlsx": book.save, "a.pptx": slides.save, "A.PDF": pdf("Invoice 7"),
         "scan.pdf": pdf(""), "locked.pdf": pdf("Hidden", "password")}
print(json.dumps({name: encoded(save) for name, save in files.items()}))`;

/** Small documents of each kind, by file name. */
export async function makeDocuments(): Promise<Map<string, Buffer>> {
  const { command } = await preparePythonHost(readSettings(process.env));
  const files: Record<string, string> = JSON.parse(execFileSync(command, ['-c', MAKE]).toString());
  return new Map(
    Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes, 'base64')]),
  );
}
