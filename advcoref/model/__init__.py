"""The span-ranking model of Lee et al. (2017, 2018). `coref.CorefModel` joins the parts."""
