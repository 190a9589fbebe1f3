# Makes the workbooks that excel.test.ts reads.
from datetime import date, datetime
from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet.datavalidation import DataValidation

book = Workbook()
sheet = book.active
sheet.title = 'Budget'
sheet.append(['item', 'due', 'price', 'count', 'cost'])
for row, values in enumerate([('Desk', date(2025, 1, 15), 120.5, 2), ('Lamp', date(2025, 2, 1), 20, 3)], 2):
    sheet.append([*values, f'=C{row}*D{row}'])
sheet['C2'].font = Font(bold=True)
sheet['C2'].fill = PatternFill('solid', fgColor='FFFFCC00')
sheet['C2'].number_format = '0.000'
sheet['A2'].comment = Comment('Oak', 'Tests')
sheet.conditional_formatting.add('E2:E3', CellIsRule('greaterThan', ['100'], font=Font(italic=True)))
sheet.add_data_validation(DataValidation('whole', formula1='0', formula2='9', operator='between', sqref='D2:D3'))
chart = BarChart()
chart.add_data(Reference(sheet, 5, 1, 5, 3), titles_from_data=True)
sheet.add_chart(chart, 'G2')
book.create_sheet('Summary').append(['total', '=SUM(Budget!E2:E3)'])
book.save('openpyxl.xlsx')

book = Workbook()
book.epoch = CALENDAR_MAC_1904
sheet = book.active
for row in [
    ['Quarterly report'],
    [],
    ['region', 'when', 'zip', 'amount'],
    ['North', datetime(2025, 1, 15, 9, 30), '00501', 0.1 + 0.2],
    [None, datetime(2025, 2, 20), '90210', '1,200.50'],
    [],
    ['South', datetime(2025, 3, 31), '10115', '#N/A'],
]:
    sheet.append(row)
sheet.merge_cells('A1:D1')
sheet.merge_cells('A4:A5')
book.save('untidy.xlsx')
