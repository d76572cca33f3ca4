// typst compile paper.typ
#set page(height: 14cm, columns: 2, numbering: "1", header: [_Journal of Hives_])
#set par(justify: true)
#set heading(numbering: "1.1")
#let words = [Bees keep the brood nest near thirty-five degrees throughout the spring, and they do so by shivering
  their flight muscles while they hold still on the comb, which is uncomfortably expensive for them.]
#place(top + center, float: true, scope: "parent")[
  #text(18pt)[*Weighing hives*]
  #pad(x: 2cm, align(left)[Abstract. #words])
]
= Method
First #words#footnote[The scales were read at dawn.] #words #words #words

== Scales
Second #words #words #words #words #words

= Results
Third #words
