// Saving rows as a CSV file. Their lines were written, and made safe for spreadsheets, beforehand.

const BYTE_ORDER_MARK = "\ufeff"; // Excel needs it to read accents

export function saveCsv(name, header, rows) {
  const lines = [header, ...rows.map((row) => JSON.parse(row.element.dataset.csv))];
  const file = new Blob([BYTE_ORDER_MARK, lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}
