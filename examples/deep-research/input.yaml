question: Should Fernwick Transit replace its diesel buses with electric ones?
